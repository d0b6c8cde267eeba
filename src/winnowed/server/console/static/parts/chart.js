import { html, useLayoutEffect } from "../vendor/preact.js";
import uPlot from "../vendor/uplot.js";
import { day } from "../lib/format.js";
import { theme } from "../lib/theme.js";
import { useWidth } from "./basics.js";

const DAY_SECONDS = 86_400;
const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const PRECISE = new Intl.NumberFormat(undefined, { maximumFractionDigits: 4 });
const DATES = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const MONTHS = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric", timeZone: "UTC" });

/** A dashed line across the whole chart. */
function drawLevel(plot, level, colour) {
  const { ctx, bbox } = plot;
  const y = plot.valToPos(level, "y", true);
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour, lineWidth: devicePixelRatio });
  ctx.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
  ctx.restore();
}

function options(element, seconds, lines, level) {
  const margin = seconds.length === 1 ? 3 * DAY_SECONDS : 0;
  const style = getComputedStyle(element);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const axis = { stroke: colour("muted"), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  // With no pointer on the chart, the legend gives the latest values.
  const legend = (format) => (plot, _, series, index) => {
    const value = plot.data?.[series].at(index ?? -1);
    return value == null ? "–" : format(value);
  };
  return {
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "UTC"),
    cursor: { y: false, drag: { x: false } },
    padding: [10, 24, 0, 0],
    scales: {
      x: { range: () => [seconds[0] - margin, seconds.at(-1) + margin] },
      y: { range: (_, least, most) => [Math.min(0, least), Math.max(most, level ?? 0) * 1.1 || 1] },
    },
    hooks: { drawAxes: level === undefined ? [] : [(plot) => drawLevel(plot, level, colour("warning"))] },
    axes: [
      {
        ...axis,
        size: 28,
        space: 80,
        grid: { show: false },
        incrs: [1, 2, 7, 14, 30, 60, 90, 180, 365, 730, 3650, 36_500].map((days) => days * DAY_SECONDS),
        values: (_, ticks, _axis, _space, step) =>
          ticks.map((tick) => (step < 28 * DAY_SECONDS ? DATES : MONTHS).format(tick * 1000)),
      },
      { ...axis, size: 52, grid: { stroke: colour("line"), width: 1 }, values: (_, ticks) => ticks.map(COMPACT.format) },
    ],
    series: [
      { label: "Date", value: legend((time) => day(new Date(time * 1000).toISOString().slice(0, 10))) },
      ...lines.map(({ label, tone = "accent", unlisted, filled, dots }) => ({
        label,
        value: legend(PRECISE.format),
        stroke: colour(tone),
        class: unlisted ? "unlisted" : undefined,
        width: 2,
        fill: filled ? `${colour(tone)}1f` : undefined,
        points: { show: !!dots, size: dots, fill: colour(tone) },
      })),
    ],
  };
}

/** Lines over `times`, and perhaps a `level` to judge them by. `label` says in words what the chart shows. */
export function Chart({ label, times, lines, level, height = 170 }) {
  const [ref, width] = useWidth();
  const data = [times.map((time) => new Date(time) / 1000), ...lines.map((line) => line.values)];
  useLayoutEffect(() => {
    if (!width) return;
    const plot = new uPlot({ width, height, ...options(ref.current, data[0], lines, level) }, data, ref.current);
    return () => plot.destroy();
  }, [width, theme.use(), JSON.stringify(data)]);
  return html`<div class="chart" ref=${ref} role="img" aria-label=${label} />`;
}
