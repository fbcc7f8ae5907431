"use strict";
const fs = require("fs");
const Module = require("module");
const vm = require("vm");

// The file's text, unless it has syntax that only a module may have.
function commonJsText(path) {
  const text = fs.readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  try {
    vm.compileFunction(text.replace(/^#!/, "//"));
    return text;
  } catch {
    return null;
  }
}

const loadAsUsual = Module._extensions[".js"];
Module._extensions[".js"] = (module, path) => {
  const text = commonJsText(path);
  return text === null ? loadAsUsual(module, path) : module._compile(text, path);
};

const runAsUsual = Module.runMain;
Module.runMain = (path = process.argv[1]) => (commonJsText(path) === null ? runAsUsual(path) : Module._load(path, null, true));
