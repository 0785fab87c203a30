/** The visible controls that are under 44 px either way, or whose label does not fit in them with space to spare. */
export const crampedControls = (page) =>
  page.evaluate(() =>
    Array.from(document.querySelectorAll('button, input, select, summary'))
      .filter((control) => control.checkVisibility())
      .flatMap((control) => {
        const target = control.closest('label') ?? control;
        const { width, height } = target.getBoundingClientRect();
        let isCramped = Math.min(width, height) < 43.9;
        const [texts, range] = [document.createTreeWalker(control, NodeFilter.SHOW_TEXT), new Range()];
        while (texts.nextNode()) {
          range.selectNodeContents(texts.currentNode);
          isCramped ||= range.getBoundingClientRect().width > width - 4;
        }
        return isCramped ? [`${control.ariaLabel ?? target.textContent.trim()}: ${width} by ${height}`] : [];
      }),
  );
