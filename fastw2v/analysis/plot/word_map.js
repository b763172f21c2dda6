// Runs once plotly has drawn a map. Parts the labels after every change of view, and adds search.
const plot = document.getElementById("plot");
const CELL = 2; // The step of the grid of taken places, in pixels like every length here.
const DOT = 8;
const LINE = 16;
const GAPS = [6, 12, 20, 30, 44, 60, 80, 105, 135, 170, 210, 260];
const LEADER_GAP = 10;
const TURNS = [4, 12, 0, 8, 2, 6, 10, 14, 1, 3, 5, 7, 9, 11, 13, 15].map((n) => (n * Math.PI) / 8);

const groups = plot.data.map((_, number) => number);
const points = plot.data
  .flatMap((trace, group) =>
    trace.customdata.map(([row, word, label], at) => {
      const [x, y, colour] = [trace.x[at], trace.y[at], trace.marker.color];
      return { row, word: word.toLowerCase(), label, group, colour, x, y };
    }),
  )
  .sort((a, b) => a.row - b.row);

const bar = document.createElement("div");
bar.style.cssText = "position: fixed; top: 10px; right: 150px; font: 14px sans-serif";
bar.innerHTML =
  '<output></output> <input type="search" placeholder="Find a word" aria-label="Find a word">';
const [answer, box] = bar.children;
document.body.append(bar);

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${plot.layout.font.size}px ${plot.layout.font.family}`;

function widthOf(point) {
  const text = () => new DOMParser().parseFromString(point.label, "text/html").body.textContent;
  return (point.width ??= ruler.measureText(text()).width + 4);
}

function matches() {
  const typed = box.value.trim().toLowerCase();
  const query = [typed, typed.replaceAll(" ", "_")]; // Training joins the parts of a name.
  const found = typed ? points.filter((p) => query.some((text) => p.word.includes(text))) : [];
  return found.sort((a, b) => query.includes(b.word) - query.includes(a.word));
}

// The places taken so far. `take` claims a box, if it is inside the view and free.
function grid(width, height) {
  const columns = Math.ceil(width / CELL) + 1;
  const taken = new Uint8Array(columns * (Math.ceil(height / CELL) + 1));
  return (x, y, w, h) => {
    if (x < w / 2 || y < h / 2 || x + w / 2 > width || y + h / 2 > height) return false;
    const cell = (length) => Math.floor(length / CELL);
    const [rows, first, end] = [[], cell(x - w / 2), cell(x + w / 2) + 1];
    for (let row = cell(y - h / 2); row <= cell(y + h / 2); row++) {
      rows.push(taken.subarray(row * columns + first, row * columns + end));
      if (rows.at(-1).includes(1)) return false;
    }
    rows.forEach((row) => row.fill(1));
    return true;
  };
}

// The nearest free place for a label, and the gap to its dot. Nothing, if there is no room.
function place(take, x, y, width) {
  for (const gap of GAPS) {
    for (const turn of TURNS) {
      const [across, up] = [Math.cos(turn), Math.sin(turn)];
      const edge = Math.min(width / 2 / Math.abs(across), LINE / 2 / Math.abs(up));
      const centre = [x + across * (edge + gap), y + up * (edge + gap)];
      const end = [x + across * gap, y + up * gap];
      if (take(...centre, width, LINE)) return { centre, gap, end };
    }
  }
}

let drawn = "";

function draw() {
  const { width, height } = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const [[left, right], [bottom, top]] = [plot.layout.xaxis.range, plot.layout.yaxis.range];
  const hidden = groups.map((group) => plot.data[group].visible === "legendonly");
  const view = JSON.stringify([width, height, left, right, bottom, top, hidden, box.value]);
  if (view === drawn) return;
  drawn = view;

  const [across, up] = [width / (right - left), height / (top - bottom)];
  const toPixels = (point) => [(point.x - left) * across, (point.y - bottom) * up];
  const toData = ([x, y]) => ({ x: left + x / across, y: bottom + y / up });
  const isSeen = (p) => !hidden[p.group] && p.x > left && p.x < right && p.y > bottom && p.y < top;
  const found = matches();
  const marked = new Set(found.filter(isSeen).slice(0, plot.layout.meta.labelled));
  const wanted = [...new Set([...marked, ...points.filter(isSeen)])];
  wanted.splice(plot.layout.meta.labelled);
  answer.textContent = box.value.trim() ? `${found.length.toLocaleString()} found` : "";

  const take = grid(width, height);
  wanted.forEach((point) => take(...toPixels(point), DOT, DOT));
  const [labels, leaders] = [[], []];
  for (const point of wanted) {
    const spot = place(take, ...toPixels(point), widthOf(point));
    if (!spot) continue;
    const colour = found.length && !marked.has(point) ? "#c4c8ce" : point.colour;
    labels.push({ ...toData(spot.centre), label: point.label, colour });
    if (spot.gap > LEADER_GAP) leaders.push(point, toData(spot.end), { x: null, y: null });
  }
  const column = (name, rows) => rows.map((row) => row[name]);
  const layers = [leaders, [...marked], labels];
  const change = {
    x: layers.map((rows) => column("x", rows)),
    y: layers.map((rows) => column("y", rows)),
    text: [[], [], column("label", labels)],
    "textfont.color": [null, null, column("colour", labels)],
  };
  Plotly.restyle(plot, change, [0, 1, 2].map((layer) => groups.length + layer));
}

function zoomTo(point) {
  const around = (middle, [low, high]) => [middle - (high - low) / 8, middle + (high - low) / 8];
  const [x, y] = [around(point.x, home["xaxis.range"]), around(point.y, home["yaxis.range"])];
  Plotly.relayout(plot, { "xaxis.range": x, "yaxis.range": y });
}

// Fixed ranges, as labels that counted towards the view would move it each time.
const padded = ([low, high]) => [low - (high - low) / 30, high + (high - low) / 30];
const home = {
  "xaxis.range": padded(plot.layout.xaxis.range),
  "yaxis.range": padded(plot.layout.yaxis.range),
};
const layer = { x: [], y: [], hoverinfo: "skip", showlegend: false };
const ring = { symbol: "circle-open", size: 16, color: "#000", line: { width: 2 } };
let waiting;

plot.on("plotly_afterplot", () => {
  clearTimeout(waiting);
  waiting = setTimeout(draw, 30);
});
plot.on("plotly_relayout", (change) => {
  if (change["xaxis.autorange"]) Plotly.relayout(plot, structuredClone(home));
});
box.addEventListener("input", draw);
box.addEventListener("keydown", (event) => {
  const [best] = event.key === "Enter" && !event.isComposing ? matches() : [];
  if (best) zoomTo(best);
});
Plotly.update(plot, { mode: "markers" }, structuredClone(home)).then(() =>
  Plotly.addTraces(plot, [
    { ...layer, mode: "lines", line: { color: "#aab0b8", width: 0.7 } },
    { ...layer, mode: "markers", marker: ring },
    { ...layer, mode: "text" },
  ]).then(draw),
);
