// Prints the routes in the stacks of the Express applications that the given files make.
//
// Every other package is inert. It calls back where a connection is awaited, and nothing listens.
const Module = require("module");
const fs = require("fs");
const path = require("path");

// Nothing is matched, so no path need be compiled, whichever version of Express it is written for.
const load = Module._load;
const compile = () => /x/;
compile.pathToRegexp = compile;
Module._load = (name, ...rest) => (name === "path-to-regexp" ? compile : load(name, ...rest));
const express = require("express");

const applications = [];
const MARKS = ["handle", "set", "length", "__esModule", "error", "toJSON"];
const AWAITED = ["connect", "then", "once", "init"];

function inert(name) {
  return new Proxy(function () {}, {
    get(_, key) {
      if (key === Symbol.toPrimitive) return () => "";
      if (key === Symbol.iterator) return function* () {};
      if (key === "prototype") return _.prototype;
      if (key === "then" && name === "settled") return undefined;
      return typeof key === "symbol" || MARKS.includes(key) ? undefined : inert(key);
    },
    construct: () => inert(),
    apply(_, __, given) {
      const callback = AWAITED.includes(name) && given.find((it) => typeof it === "function");
      if (callback) attempt(() => callback(...(name === "then" ? [] : [null]), inert("settled")));
      return inert();
    },
  });
}

function attempt(action) {
  try {
    return action();
  } catch (error) {
    console.error("skipped:", String(error.stack).split("\n").slice(0, 2).join(" "));
    return inert();
  }
}

const make = () => applications[applications.push(express()) - 1];
Module._load = function (name, parent) {
  if (!parent.filename.startsWith(process.cwd()) || Module.isBuiltin(name)) return load(name, parent);
  if (name === "express") return Object.assign(make, express, { static: inert() });
  return name[0] === "." || path.isAbsolute(name) ? attempt(() => load(name, parent)) : inert();
};

const read = fs.readFileSync;
fs.readFileSync = (file, ...rest) => (fs.existsSync(file) ? read(file, ...rest) : "");

const use = express.Router.use;
express.Router.use = function (...given) {
  const before = this.stack.length;
  const prefixes = [given[0]].flat().every((it) => typeof it === "string") ? [given[0]].flat() : [""];
  attempt(() => use.apply(this, given));
  for (const layer of this.stack.slice(before)) layer.prefixes = prefixes;
  return this;
};
express.application.listen = inert();
express.application.engine = inert();

function print(stack, prefix) {
  for (const { route, handle, prefixes } of stack) {
    for (const own of route || !Array.isArray(handle.stack) ? [] : prefixes) {
      print(handle.stack, prefix + own.replace(/\/$/, ""));
    }
    for (const own of route ? [route.path].flat() : []) {
      const methods = Object.keys(route.methods).map((it) => (it === "_all" ? "ANY" : it));
      for (const method of methods.length > 9 ? ["ANY"] : methods) {
        write(`${method}\t${prefix}${prefix && own === "/" ? "" : own}\n`);
      }
    }
  }
}

const write = process.stdout.write.bind(process.stdout);
const exit = process.exit;
process.exit = console.log = console.info = () => {};
process.on("uncaughtException", () => {}).on("unhandledRejection", () => {});
for (const file of process.argv.slice(2)) attempt(() => load(path.resolve(file), module));
setTimeout(() => {
  for (const it of applications) print(it._router?.stack ?? [], it.path().replace(/\/$/, ""));
  write("", () => exit(0));
}, 500);
