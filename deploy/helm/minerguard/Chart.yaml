apiVersion: v2
name: minerguard
description: Finds browser tabs that mine cryptocurrency, on every node
version: 0.1.0
appVersion: 0.1.0
# For appArmorProfile.
kubeVersion: ">=1.30.0-0"
