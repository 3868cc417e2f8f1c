// What the other scripts share.
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const FAILED = "redoxlab failed. Its own window says where.";
const GONE = "The app does not answer. Start it again.";

async function fetched(address, options) {
  const answer = await fetch(address, options).catch(() => null);
  const problem = answer?.status === 500 ? FAILED : GONE;
  return answer?.ok ? answer.text() : `<p class="error" role="alert">${problem}</p>`;
}
