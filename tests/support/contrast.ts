/** The visible text whose contrast, from computed styles, is under 4.5:1. */
export const faintText = (page) =>
  page.evaluate(() => {
    const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
    const luminance = (colour) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
        const level = colour[at] / 255;
        return sum + weight * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
      }, 0.05);
    const over = (top, below) =>
      below.map((level, at) => level + (top[at] - level) * (top[3] ?? 1)).slice(0, 3);
    // What lies straight on the page may have the scene behind it, so both extremes must do.
    const groundsOf = (node) => {
      const own = channels(getComputedStyle(node).backgroundColor);
      const isOverScene = node === document.body || node.querySelector(':scope > canvas');
      if (isOverScene)
        return [
          [0, 0, 0],
          [255, 255, 255],
        ];
      return groundsOf(node.parentElement).map((below) => over(own, below));
    };
    const hasText = (node) =>
      node.matches('input:not([type]), select') ||
      [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
    const shown = [...document.body.querySelectorAll('*')].filter(
      (node) => hasText(node) && node.checkVisibility(),
    );
    if (shown.length === 0) throw new Error('the page shows no text');
    return shown.flatMap((node) => {
      const ratios = groundsOf(node).map((ground) => {
        const ratio = luminance(over(channels(getComputedStyle(node).color), ground)) / luminance(ground);
        return Math.max(ratio, 1 / ratio);
      });
      return Math.min(...ratios) < 4.5
        ? [`${node.textContent.trim()}: ${Math.min(...ratios).toFixed(1)}`]
        : [];
    });
  });
