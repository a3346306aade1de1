// Decodes a large Protocol Buffers message and encodes it again.

import { parse } from "protobufjs";
import type { Step } from "../../../harness/workload";
import { orders } from "../text";

const SCHEMA = `syntax = "proto3";
  message Order { uint32 id = 1; string customer = 2; sint32 region = 3; double price = 4; string note = 5; }
  message Ledger { repeated Order orders = 1; }`;

export default async function setup(): Promise<Step> {
  const ledger = parse(SCHEMA).root.lookupType("Ledger");
  const bytes = ledger.encode({ orders: orders(5000, 64) }).finish();
  return () => ledger.encode(ledger.decode(bytes)).finish();
}
