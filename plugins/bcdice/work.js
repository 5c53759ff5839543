// Counts a roll's work, and stops one that would keep other rooms waiting. The count is of turns of loops, not of
// time, so the same rolls are refused on a slow or busy machine as on a fast one.
"use strict";

const Module = require("module");
const v8 = require("v8");
const { wrap } = require("./wrap");

const TURNS = 10_000; // for any command. The largest of BCDice's own cases takes 3,300
const TURNS_A_CHARACTER = 10;
const TURNS_A_REPEAT = 2_500;
const TURNS_A_COMMON_DIE = 20; // the common commands are always allowed the most dice
const REPEATS_TO_JUDGE_BY = 10;
const LOOP = /\b(?:for|while) ?\(.*\) ?\{$/gm;
const RUN_OF_RUNS = /(\(\[[^\]\n]+\]\+\))([+*])/g; // as in /([+\d]+)*FF/, whose time doubles with each digit

let work; // of the roll in progress

// What takes long is a loop or a pattern, in a game system or in the Ruby runtime under it. Call this before they load.
function limit(stop) {
  v8.setFlagsFromString("--enable-experimental-regexp-engine-on-excessive-backtracks");
  globalThis.countTurn = () => {
    if (!work || ++work.turns - work.credit <= TURNS) return;
    const expected = ((work.turns - work.credit) * work.repeats) / Math.max(work.begun, 1);
    if (expected > TURNS + TURNS_A_REPEAT * work.repeats) stop();
  };
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, ...rest) {
    const counted = source.replace(LOOP, "$& countTurn();");
    return compile.call(this, counted.replace(RUN_OF_RUNS, (_, run, times) => (times === "*" ? `${run}?` : run)), ...rest);
  };
}

function followCommands() {
  const { Base, CommonCommand } = Opal.BCDice;
  const before = (rubyClass, method, note) =>
    wrap(rubyClass, method, function (proceed) {
      note(this);
      return proceed();
    });
  before(CommonCommand.Repeat, "$roll", ({ times }) => Object.assign(work, { repeats: times, begun: 0 }));
  before(Base, "$dice_command", () => Object.assign(work, { begun: work.begun + 1, common: false }));
  before(Base, "$eval_common_command", () => (work.common = true));
}

function noteDice(count) {
  if (work.common) work.credit += TURNS_A_COMMON_DIE * count;
}

// How many dice the whole command is on course to throw, once enough of its repeats have shown their size.
function expectedDice(thrown) {
  return work.begun < REPEATS_TO_JUDGE_BY ? thrown : Math.max(thrown, (thrown * work.repeats) / work.begun);
}

// The job's answer, with its `turns`.
function measure(command, job) {
  work = { turns: 0, credit: TURNS_A_CHARACTER * command.length, repeats: 1, begun: 0, common: false };
  const answer = { ...job(), turns: work.turns };
  work = undefined;
  return answer;
}

module.exports = { limit, followCommands, noteDice, expectedDice, measure };
