"""Truths for JavaScript, for extractor_routes.py."""

import argparse
import json
import re
from pathlib import Path

from tests.benchmarks.extractor_routes import Truth, application, offline

# It loads each example with the Express that NODE_PATH holds, and walks the application's stack.
# Middleware that is not installed adds no route, so something inert stands in for it.
EXPRESS_STACKS = """
const Module = require("module"), fs = require("fs"), path = require("path");
const load = Module._load, apps = [], routes = [];
// Express 4 would reject the paths of Express 5. Nothing is matched, so none need be compiled.
Module._load = function (name) {
  const compile = () => /x/;
  compile.pathToRegexp = compile;
  return name === "path-to-regexp" ? compile : load.apply(this, arguments);
};
const express = require("express");
const inert = new Proxy(function () {}, { get: (_, key) => typeof key === "symbol" ||
  ["handle", "set", "length"].includes(key) ? undefined : inert, apply: () => inert });
const made = Object.assign(() => { const app = express(); apps.push(app); return app; }, express);
Module._load = function (name, parent) {
  const own = name[0] === "." && path.resolve(path.dirname(parent.filename), name);
  if (own === process.cwd() || own === path.resolve("lib/express")) return made;
  try { return load.apply(this, arguments); } catch (error) {
    if (own || error.code !== "MODULE_NOT_FOUND") throw error;
    return inert;
  }
};
express.application.listen = () => {};
const use = express.Router.use;
express.Router.use = function (prefix) {
  const before = this.stack.length;
  use.apply(this, arguments);
  for (const layer of this.stack.slice(before)) {
    layer.prefix = typeof prefix === "string" ? prefix.replace(/\\/$/, "") : "";
  }
  return this;
};
function walk(stack, prefix) {
  for (const { route, handle, prefix: own } of stack) {
    if (!route) { walk(Array.isArray(handle.stack) ? handle.stack : [], prefix + own); continue; }
    const methods = Object.keys(route.methods);
    for (const method of methods.length > 9 ? ["ANY"] : methods) {
      routes.push([method, prefix + (prefix && route.path === "/" ? "" : route.path)]);
    }
  }
}
for (const name of fs.readdirSync("examples")) {
  if (fs.existsSync(`examples/${name}/index.js`)) require(path.resolve("examples", name));
}
for (const app of apps) walk(app._router ? app._router.stack : [], app.path().replace(/\\/$/, ""));
console.log(JSON.stringify(routes));
process.exit();
"""


@application
def express(repo: Path, options: argparse.Namespace) -> Truth:
    """Its examples. NODE_PATH must hold Express 4, as Debian's node-express does."""
    listed = json.loads(offline(["node", "-e", EXPRESS_STACKS], repo).splitlines()[-1])
    routes = [(it, re.sub(r"[:*]\w+", "{}", re.sub("[{}]", "", path))) for it, path in listed]
    return Truth(routes, files="^examples/")
