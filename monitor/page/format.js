const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (n) => whole.format(n);

export const roughly = (n) => (n < 10_000 ? whole.format(Math.round(n)) : short.format(n));

export const rate = (perSecond) => `${roughly(perSecond)}/s`;

export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = n < 1000 ? 0 : Math.floor(Math.log2(n * 1.024) / 10);
  return `${threeDigits.format(n / 1024 ** power)} ${units[power]}`;
}

export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (ms < 999.5) return `${ms < 10 ? ms.toFixed(ms < 1 ? 2 : 1) : Math.round(ms)} ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function moment(text) {
  const at = new Date(text);
  return at.toDateString() === new Date().toDateString() ? at.toLocaleTimeString() : at.toLocaleString();
}
