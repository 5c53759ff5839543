// Quicker ways to the same results, where BCDice and the Ruby runtime under it spend most of a large roll.
"use strict";

const SHORT_NUMBER = /^[0-9]{1,15}$/;
const IN_EVERY_COMMON_COMMAND = /[BCDRUX]|T[YZ]/i;
const COMPARISONS = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const ascending = (a, b) => a - b;
const allIntegers = (list) => list.length > 0 && list.every(Number.isSafeInteger);

// `quick` serves the calls that have no block and just the arguments that it names, unless it gives undefined.
function shortcut(rubyClass, method, quick) {
  const original = rubyClass.$$prototype[method];
  rubyClass.$$prototype[method] = function either(...args) {
    const block = either.$$p; // how Opal passes one
    either.$$p = null;
    const result = args.length !== quick.length - 1 || typeof block === "function" ? undefined : quick(this, ...args);
    if (result !== undefined) return result;
    original.$$p = block;
    return original.apply(this, args);
  };
}

function splitAtMark(text, pattern) {
  const mark = pattern instanceof RegExp && pattern.source === "," ? "," : pattern;
  if (mark !== "," && mark !== ".") return undefined;
  const parts = String(text).split(mark);
  while (parts.at(-1) === "") parts.pop();
  return parts;
}

class ThrownDie {
  constructor(sides, value) {
    this.sides = sides;
    this.value = value;
  }
  $sides() {
    return this.sides;
  }
  $value() {
    return this.value;
  }
}

function cascade(lots, randomizer, condition, sorted) {
  const compare = COMPARISONS[condition.cmp_op];
  const threshold = Number(condition.threshold);
  const queue = [...lots];
  const lists = [];
  for (const { times, sides } of queue) {
    const faces = times === 1 ? [randomizer.$roll_once(sides)] : randomizer.$roll_barabara(times, sides);
    lists.push(times > 1 && Opal.truthy(sorted) ? faces.sort(ascending) : faces);
    let again = 0;
    for (const face of faces) if (compare(face, threshold)) again++;
    if (again > 0) queue.push({ times: again, sides });
  }
  return lists;
}

function explode(randomizer, threshold) {
  const faces = [];
  do faces.push(randomizer.$roll_once(this.sides));
  while (faces.at(-1) >= threshold);
  return faces;
}

// Talk that begins with a number would otherwise go through every common command's parser.
function dismissTalk(system, text) {
  const isRewritten = system.$change_text !== Opal.BCDice.Base.$$prototype.$change_text;
  return isRewritten || IN_EVERY_COMMON_COMMAND.test(text) ? undefined : Opal.nil;
}

function takeShortcuts() {
  Error.stackTraceLimit = 0; // a method that may return from a block makes an Error at every call
  shortcut(Opal.Array, "$sort", (list) => (allIntegers(list) ? list.slice().sort(ascending) : undefined));
  shortcut(Opal.Array, "$sum", (list) => (allIntegers(list) ? list.reduce((sum, each) => sum + each, 0) : undefined));
  shortcut(Opal.Array, "$join", (list, mark) => (typeof mark === "string" && allIntegers(list) ? list.join(mark) : undefined));
  shortcut(Opal.Array, "$flatten", (lists) => (lists.every((list) => Array.isArray(list) && allIntegers(list)) ? lists.flat() : undefined));
  shortcut(Opal.Number, "$send", (a, sign, b) => (Number.isInteger(a) && Number.isInteger(b) ? COMPARISONS[sign]?.(a, b) : undefined));
  shortcut(Opal.String, "$to_i", (text) => (SHORT_NUMBER.test(text) ? Number(text) : undefined));
  shortcut(Opal.String, "$split", splitAtMark);
  shortcut(Opal.BCDice.Base, "$eval_common_command", dismissTalk);
  const { AddDice, RerollDice, UpperDice } = Opal.BCDice.CommonCommand;
  AddDice.Randomizer.RandResult.$new = (sides, value) => new ThrownDie(sides, value);
  RerollDice.Node.Command.$$prototype.$roll = cascade;
  UpperDice.Node.Dice.$$prototype.$roll_ones = explode;
}

module.exports = { takeShortcuts };
