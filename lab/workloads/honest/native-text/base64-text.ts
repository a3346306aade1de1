// Decodes base64 attachments into text and encodes them again with the browser's own functions.

import type { Step } from "../../../harness/workload";
import { prose } from "../text";

export default async function setup(): Promise<Step> {
  const utf8 = new TextEncoder().encode(prose(6000, 65).replaceAll("er", "ér"));
  const attachment = btoa(Array.from(utf8, (byte) => String.fromCharCode(byte)).join(""));
  return () => {
    const binary = atob(attachment);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    const text = new TextDecoder().decode(bytes).normalize("NFD");
    return [new TextEncoder().encode(text), btoa(binary)];
  };
}
