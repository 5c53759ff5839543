// Rolls with the bcdice package in the working directory, for child.py. Both sides write one JSON value a line.
//
//   node child.js index    prints what there is to know about every system
//   node child.js LIMITS   says {ready}, then answers each {system, command} with {text, secret, …}, {} or {fault}.
//                          On the way it asks for faces with {count, sides}, and is sent a list of them, or null to give up.
"use strict";

const fs = require("fs");
const { takeShortcuts } = require("./shortcuts");
const work = require("./work");
const { wrap } = require("./wrap");

work.limit(() => refuse("too_much_work"));
const { DynamicLoader } = require("module").createRequire(`${process.cwd()}/`)("bcdice");

const { BCDice } = globalThis.Opal;
const EXACT_ASKS = 200;
const LARGEST_REAL_DIE = 100;
const MOST_AHEAD = 2000;
const loader = new DynamicLoader();

function send(value) {
  const bytes = Buffer.from(`${JSON.stringify(value)}\n`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += fs.writeSync(1, bytes, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); // the pipe is full: sleep a millisecond
    }
  }
}

// Blocks, because BCDice asks for faces in the middle of a synchronous roll. The two sides take turns,
// so a read never holds more than one line.
const chunk = Buffer.alloc(65536);
function receive() {
  const parts = [];
  do {
    const size = fs.readSync(0, chunk);
    if (size === 0) process.exit(0);
    parts.push(Buffer.from(chunk.subarray(0, size)));
  } while (parts.at(-1).at(-1) !== 10);
  return JSON.parse(Buffer.concat(parts));
}

// Some translated systems do not load the one that they extend.
async function load(id) {
  const { superClassName } = loader.getGameSystemInfo(id);
  const parent = loader.listAvailableGameSystems().find(({ className }) => className === superClassName);
  if (parent) await load(parent.id);
  return loader.dynamicLoad(id);
}

let roll; // the roll in progress

function refuse(fault) {
  roll.fault ??= fault; // kept here as well, since a system may rescue the exception
  throw new Error(fault);
}

// Takes over the faces, and stops each roll that BCDice would answer with a made-up number.
function guard(limits) {
  const { Randomizer, Arithmetic, CommonCommand } = BCDice;
  const { AddDice, Repeat } = CommonCommand;
  Opal.const_set(CommonCommand.RerollDice, "REROLL_LIMIT", Infinity); // at it, a system stops and counts what it has

  // The stock of faces for such dice, with at least `count` not yet taken.
  const stockOf = (count, sides) => {
    if (roll.fault) refuse(roll.fault);
    let stock = roll.stocks.get(sides);
    if (!stock) {
      if (!(sides >= 1 && sides <= limits.sides && sides % 1 === 0)) refuse("bad_sides");
      roll.stocks.set(sides, (stock = { faces: [], taken: 0 }));
    }
    if (work.expectedDice((roll.thrown += count)) > limits.dice) refuse("too_many_dice");
    work.noteDice(count);
    const lacking = stock.taken + count - stock.faces.length;
    if (lacking > 0) {
      // Asking is most of an explosion's cost, so a long one asks ahead. Real rolls get just the faces they use.
      const exact = ++roll.asked <= (sides > LARGEST_REAL_DIE ? EXACT_ASKS / 10 : EXACT_ASKS);
      send({ count: lacking + (exact ? 0 : Math.min(stock.taken, MOST_AHEAD)), sides });
      stock.faces = stock.faces.concat(receive() ?? refuse("abandoned"));
    }
    return stock;
  };
  const drawOne = (sides) => {
    const stock = stockOf(1, sides);
    return stock.faces[stock.taken++];
  };
  const draw = (count, sides) => {
    const stock = stockOf(count, sides);
    return stock.faces.slice(stock.taken, (stock.taken += count));
  };
  // BCDice's own limits on dice go with these methods: past them it answers 0. Nothing reads its record of the faces.
  Object.assign(Randomizer.$$prototype, {
    $roll_barabara: (count, sides) => (count >= 1 ? draw(Math.floor(count), sides) : []),
    $roll_once: drawOne,
    $rand_inner: drawOne,
    $push_to_detail: () => Opal.nil,
  });
  wrap(AddDice.Randomizer, "$roll", (proceed, count) => (count < 0 ? refuse("negative_count") : proceed()));

  const exact = (proceed) => {
    const value = proceed();
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? refuse("inexact") : value;
  };
  for (const { Node } of [AddDice, Arithmetic]) {
    for (const kind of [Node.BinaryOp, Node.Number]) wrap(kind, "$eval", exact);
  }
  wrap(AddDice.Node.DivideBase, "$calc", (proceed, _, divisor) => (Number(divisor) === 0 ? refuse("division_by_zero") : proceed()));
  wrap(Arithmetic.Node.DivideBase, "$eval", (proceed) => {
    try {
      return proceed();
    } catch (error) {
      if (error.$$class === Opal.ZeroDivisionError) refuse("division_by_zero");
      throw error;
    }
  });
  wrap(Repeat, "$result_with_text", () => refuse("unanswered"));
}

function answer(System, command) {
  roll = { thrown: 0, asked: 0, stocks: new Map() };
  try {
    const result = System.eval(command);
    if (roll.fault) return { fault: roll.fault };
    if (!result?.text?.length) return {};
    const { text, secret, success, failure } = result; // JavaScript's negative zero can show in the text
    return { text: text.replace(/-0\.0(?!\d)/g, "0"), secret: secret === true, success: success === true || (failure === true ? false : null) };
  } catch (error) {
    return { fault: roll.fault ?? "failed" };
  }
}

async function serve(limits) {
  Opal.loaded(["bcdice/base"]); // many systems bring their own copy, which would undo the changes below
  takeShortcuts();
  guard(limits);
  work.followCommands();
  const systems = new Map();
  send({ ready: true });
  for (;;) {
    const { system, command } = receive();
    if (!systems.has(system)) systems.set(system, await load(system));
    send(work.measure(command, () => answer(systems.get(system), command)));
  }
}

async function index() {
  const systems = [];
  for (const { id, name, sortKey } of loader.listAvailableGameSystems()) {
    const System = await load(id);
    systems.push({ id, name, reading: sortKey, pattern: System.COMMAND_PATTERN.source, help: String(System.HELP_MESSAGE) });
  }
  process.stdout.write(JSON.stringify(systems));
}

if (process.argv[2] === "index") index();
else serve(JSON.parse(process.argv[2]));
