// The scripts after this one wait for the whole document.

if (document.readyState === "loading") await new Promise((resume) => addEventListener("DOMContentLoaded", resume));

const soon = () => new Promise((resume) => setTimeout(resume));
const nextFrame = () => new Promise(requestAnimationFrame);
const idle = () => (window.requestIdleCallback ? new Promise((resume) => requestIdleCallback(resume, { timeout: 100 })) : soon());
