// Ways to let the browser get on with something else.

export const soon = () => new Promise((resume) => setTimeout(resume));
export const nextFrame = () => new Promise(requestAnimationFrame);
export const idle = () => (window.requestIdleCallback ? new Promise((resume) => requestIdleCallback(resume, { timeout: 100 })) : soon());
