// Puts a function round one of BCDice's methods. It is given a way to go on to the original, and then the arguments.
"use strict";

function wrap(rubyClass, method, wrapper) {
  const original = rubyClass.$$prototype[method];
  rubyClass.$$prototype[method] = function (...args) {
    return wrapper.call(this, () => original.apply(this, args), ...args);
  };
}

module.exports = { wrap };
