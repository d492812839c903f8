// Ways to let the browser get on with something else.

export const soon = () => new Promise((resume) => setTimeout(resume));
export const nextFrame = () => new Promise(requestAnimationFrame);

/** @type {Promise<unknown>} */
let urgentWork = Promise.resolve();

// Work that the reader is waiting for has pauses of its own, which the browser would take for idleness.
/** @param {Promise<unknown>} work */
export function beforeIdleWork(work) {
  urgentWork = Promise.allSettled([work]);
  return work;
}

export async function idle() {
  await (window.requestIdleCallback ? new Promise((resume) => requestIdleCallback(resume, { timeout: 100 })) : soon());
  await urgentWork;
}
