// A light page: an endless feed that is scrolled in flicks, and grows as its end comes near.

import type { Step } from "../../../harness/workload";
import { append, nextFrame, pause } from "../page";
import { seeded } from "../random";
import { sentence, word } from "../text";

const KEPT_POSTS = 60;
const FLICK_FRAMES = 20;

export default async function setup(): Promise<Step> {
  const random = seeded(71);
  const feed = append("main");
  const addPost = () => {
    const post = append("article", feed);
    append("h3", post).textContent = word(random);
    append("div", post).style.cssText = `height: 160px; border-radius: 12px;
      background: linear-gradient(hsl(${random.below(360)} 60% 60%), white)`;
    append("p", post).textContent = sentence(random);
    if (feed.childElementCount > KEPT_POSTS) feed.firstElementChild?.remove();
  };
  let frame = 0;
  return () => {
    if (feed.getBoundingClientRect().bottom < 3 * innerHeight) addPost();
    frame = (frame + 1) % FLICK_FRAMES;
    scrollBy(0, 2 * (FLICK_FRAMES - frame));
    return frame === 0 ? pause(300 + random.below(900)) : nextFrame();
  };
}
