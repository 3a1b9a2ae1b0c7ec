
// plotly.js reads tags in any text, and draws links and styles for them.
const plain = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const short = (text) => plain(text.length > 22 ? `${text.slice(0, 21)}…` : text);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const unitOf = (figure) => (["facts", "instructions"].includes(figure) ? "" : figure.startsWith("peak") ? " MiB" : " s");
const LOG = { type: "log", dtick: "D2", tickformat: ",~g", minorloglabels: "complete" };

function points(name, tone, more) {
  return { name, type: "scatter", mode: "markers", marker: { color: colour(tone), size: 8 }, ...more };
}

/** A row for each label, top down. Rows are numbered, since two labels can shorten alike. */
function rowsOf(labels, rowHeight, xaxis) {
  const yaxis = {
    tickvals: labels.map((_, row) => row), ticktext: labels, range: [labels.length - 0.5, -0.5], showgrid: false,
  };
  return { height: 80 + rowHeight * labels.length, xaxis, yaxis };
}

function ranked(repos, by, span) {
  const known = repos.filter((repo) => by(repo) != null).sort((a, b) => by(b) - by(a));
  return span === "all" ? known : known.slice(0, 20);
}

function along(repos, value, unit) {
  return {
    x: repos.map(value), y: repos.map((_, row) => row), customdata: repos.map((repo) => repo.name),
    hovertext: repos.map((repo) => plain(repo.name)), hovertemplate: `%{hovertext}: %{x:,}${unit}`,
  };
}

// Each takes the data and its menus' values, and gives traces and a layout, or why there are none.
const CHARTS = {
  time(data, span) {
    const repos = ranked(data.repos, (repo) => repo.cold, span);
    if (!repos.length) return "No job made its cold and warm runs.";
    const link = {
      mode: "lines", line: { color: colour("line"), width: 3 }, hoverinfo: "skip", showlegend: false,
      x: repos.flatMap((repo) => [repo.warm, repo.cold, null]), y: repos.flatMap((_, row) => [row, row, null]),
    };
    const runs = [["cold", "one"], ["warm", "two"]].map(([kind, tone]) => points(kind, tone, along(repos, (repo) => repo[kind], " s")));
    return [[link, ...runs], rowsOf(repos.map((repo) => short(repo.name)), 20, LOG)];
  },

  peaks(data, span) {
    const measure = (repo) => repo.ceiling?.of ?? (repo["peak heap"] == null ? "peak RSS" : "peak heap");
    const peak = (repo) => repo[measure(repo)];
    const pinned = data.repos.some((repo) => repo.ceiling);
    // Whole percents, so that the largest come first among the many that are as they were pinned.
    const share = (repo) => Math.round((100 * peak(repo)) / (repo.ceiling?.at ?? Infinity));
    const repos = ranked(ranked(data.repos, peak, "all"), share, span);
    if (!repos.length) return "No job made its cold and warm runs.";
    const bars = {
      name: [...new Set(repos.map(measure))].join(" or "), type: "bar", orientation: "h", width: 0.5, opacity: 0.8, showlegend: true,
      marker: { color: repos.map((repo) => colour(peak(repo) > repo.ceiling?.at ? "bad" : "one")) },
      ...along(repos, peak, " MiB"),
    };
    const ceilings = points("ceiling", "ink", {
      ...along(repos, (repo) => repo.ceiling?.at, " MiB"),
      marker: { symbol: "line-ns", size: 12, line: { width: 2, color: colour("ink") } },
    });
    return [pinned ? [bars, ceilings] : [bars], rowsOf(repos.map((repo) => short(repo.name)), 20, { ticksuffix: " MiB" })];
  },

  course(data, name) {
    const runs = data.repos.find((repo) => repo.name === name)?.runs ?? [];
    if (!runs.length) return "No run lasted long enough to be sampled.";
    const traces = runs.map((run, index) => ({
      name: plain(run.label), mode: run.rss.length > 1 ? "lines" : "markers",
      line: { color: colour(["one", "two", "three"][index % 3]), width: 2 },
      x: run.rss.map((point) => point[0]), y: run.rss.map((point) => point[1]),
    }));
    return [traces, { xaxis: { ticksuffix: " s", rangemode: "tozero" }, yaxis: { ticksuffix: " MiB", rangemode: "tozero" } }];
  },

  trend(data, figure, name, shapes) {
    const sweeps = data.trend.filter((sweep) => shapes === "every shape" || sweep.shape === data.shape);
    const value = (sweep) => (name === "all repositories" ? sweep.all : new Map(sweep.repos).get(name))?.[figure] ?? null;
    if (sweeps.every((sweep) => value(sweep) === null)) return "No finished sweep has this figure.";
    const [traces, breaks] = [[], []];
    sweeps.forEach((sweep, x) => {
      const remeasured = figure === "peak heap" && sweep.remeasured.some((it) => [it, "all repositories"].includes(name));
      if (sweep.shape !== sweeps[x - 1]?.shape || remeasured) {
        const tone = colour(sweep.shape === data.shape ? "one" : "quiet");
        traces.push({
          mode: "lines+markers", line: { color: tone, width: 2 }, x: [], y: [], hovertext: [],
          hovertemplate: `%{y:,}${unitOf(figure)}<br>%{hovertext}<extra></extra>`,
        });
        if (x) breaks.push({ x: x - 0.5, text: [...sweep.changed, ...(remeasured ? ["heap method"] : [])].join("<br>").replace("_bytes", "").replaceAll("_", " ") });
      }
      traces.at(-1).x.push(x);
      traces.at(-1).y.push(value(sweep));
      traces.at(-1).hovertext.push(`${plain(sweep.subject)}<br>${plain(sweep.id)}<br>shape ${sweep.shape}`);
    });
    const labelled = [...sweeps.keys()].filter((x) => (sweeps.length - 1 - x) % Math.ceil((sweeps.length * 110) / innerWidth) === 0);
    return [traces, {
      showlegend: false,
      xaxis: { tickvals: labelled, ticktext: labelled.map((x) => sweeps[x].when), range: [-0.5, sweeps.length - 0.5], showgrid: false, tickangle: 0 },
      yaxis: { ticksuffix: unitOf(figure), rangemode: "tozero" },
      shapes: breaks.map(({ x }) => ({ type: "line", x0: x, x1: x, y0: 0, y1: 1, yref: "paper", line: { color: colour("quiet"), width: 1, dash: "dot" } })),
      annotations: breaks.map((it) => ({ ...it, y: 0, yref: "paper", xanchor: "left", yanchor: "bottom", align: "left", showarrow: false })),
    }];
  },

  jobs({ jobs }) {
    if (!jobs.length) return "No job reached a node.";
    const lanes = [...new Set(jobs.map((job) => job.lane))].sort(new Intl.Collator("en", { numeric: true }).compare);
    const start = Math.min(...jobs.map((job) => job.start));
    const [per, unit] = jobs.some((job) => job.start + job.seconds - start > 300) ? [60, " min"] : [1, " s"];
    const bars = {
      type: "bar", orientation: "h", width: 0.7, opacity: 0.85, showlegend: false,
      base: jobs.map((job) => (job.start - start) / per), x: jobs.map((job) => job.seconds / per), y: jobs.map((job) => lanes.indexOf(job.lane)),
      text: jobs.map((job) => short(job.name)), textposition: "inside", insidetextanchor: "middle", textangle: 0, textfont: { color: colour("card") },
      hovertext: jobs.map((job) => `${plain(job.name)}: ${job.status}, ${job.seconds.toFixed(1)} s<br>${plain(job.lane)}`), hoverinfo: "text",
      marker: { color: jobs.map((job) => colour(job.status === "ok" ? "one" : "bad")), line: { color: colour("card"), width: 1 } },
    };
    const labels = lanes.map((lane) => lane.split(/, (?=CPU [\d,]+$)/).map(short).join("<br>"));
    return [[bars], { ...rowsOf(labels, 40, { ticksuffix: unit }), uniformtext: { mode: "hide", minsize: 11 } }];
  },

  pair({ pair }, figure) {
    const repos = pair.repos.filter(([, own, other]) => own[figure] && other[figure]);
    if (!repos.length) return "No repository has this figure for both.";
    const [y, x] = [1, 2].map((side) => repos.map((repo) => repo[side][figure]));
    const ends = [Math.min(...x, ...y) / 1.3, Math.max(...x, ...y) * 1.3];
    const [yaxis, xaxis] = pair.names.map((name) => ({
      ...LOG, title: { text: plain(name) + unitOf(figure).replace(" ", ", "), standoff: 8 }, range: ends.map(Math.log10),
    }));
    const level = { x: ends, y: ends, mode: "lines", line: { color: colour("quiet"), width: 1, dash: "dot" }, hoverinfo: "skip" };
    const dots = points("", "one", { x, y, opacity: 0.8, hovertext: repos.map(([name]) => plain(name)), hovertemplate: "%{hovertext}: %{y:,} against %{x:,}" });
    return [[level, dots], { height: 340, showlegend: false, xaxis, yaxis }];
  },
};

let loading;
function loaded() {
  const load = (src) => new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return (loading ??= Promise.all(document.body.dataset.scripts.split(" ").map(load)));
}

async function draw(figure) {
  await loaded();
  const chosen = [...figure.querySelectorAll("select")].map((menu) => menu.value);
  const chart = CHARTS[figure.dataset.chart](window.thriceData, ...chosen);
  const place = figure.querySelector(".plot");
  if (place.querySelector(".js-plotly-plot")) Plotly.purge(place.firstChild);
  if (typeof chart === "string") {
    place.replaceChildren(Object.assign(document.createElement("p"), { className: "quiet", textContent: chart }));
  } else {
    const [traces, layout] = chart;
    const axis = { gridcolor: colour("line"), zeroline: false, automargin: true, fixedrange: true, ticklabelstandoff: 6 };
    place.replaceChildren(document.createElement("div"));
    place.firstChild.style.height = `${layout.height ?? 260}px`;
    const plot = await Plotly.newPlot(place.firstChild, traces, {
      ...layout, height: undefined, xaxis: { ...axis, ...layout.xaxis }, yaxis: { ...axis, ...layout.yaxis },
      margin: { t: 16, r: 16, b: 30, l: 8 }, paper_bgcolor: colour("card"), plot_bgcolor: colour("card"),
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("quiet") },
      legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" }, hovermode: "closest", dragmode: false,
    }, { displayModeBar: false, responsive: true });
    plot.on("plotly_click", ({ points: [point] }) => point.customdata && showCourse(point.customdata));
  }
  figure.dataset.drawn = "";
}

function showCourse(name) {
  const figure = document.querySelector('[data-chart="course"]');
  figure.querySelector("select").value = name;
  figure.scrollIntoView({ block: "nearest", behavior: "smooth" });
  draw(figure);
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    draw(target);
  }
}, { rootMargin: "200px" });

for (const figure of document.querySelectorAll("[data-chart]")) {
  watcher.observe(figure);
  figure.addEventListener("change", () => draw(figure));
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  document.querySelectorAll("[data-drawn]").forEach(draw);
});
