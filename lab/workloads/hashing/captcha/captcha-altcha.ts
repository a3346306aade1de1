// Solves captchas with altcha-lib, which asks WebCrypto for one SHA-256 at a time.

import { createChallenge, solveChallenge } from "altcha-lib";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  return async () => {
    const { challenge, salt, algorithm, maxnumber } = await createChallenge({
      hmacKey: "made-up key",
      maxnumber: 2000,
    });
    if (!(await solveChallenge(challenge, salt, algorithm, maxnumber).promise))
      throw new Error("the captcha has no solution");
  };
}
