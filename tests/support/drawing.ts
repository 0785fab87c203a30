/**
 * For `page.addInitScript`. Drawing in software is most of a test's time, so WebGL draws one frame in two seconds, and
 * all of them while `window.drawsAlways` is set. The page runs on as usual, and its canvas keeps the last picture.
 */
export function drawSeldom() {
  let isDrawn = true;
  let drawnAt = -Infinity;
  const gl = WebGL2RenderingContext.prototype;
  for (const name of [
    'clear',
    'drawArrays',
    'drawArraysInstanced',
    'drawElements',
    'drawElementsInstanced',
  ]) {
    const call = gl[name];
    gl[name] = function (...values) {
      if (isDrawn || window.drawsAlways) call.apply(this, values);
    };
  }
  requestAnimationFrame(function decide(time) {
    isDrawn = time - drawnAt > 2000;
    if (isDrawn) drawnAt = time;
    requestAnimationFrame(decide);
  });
}
