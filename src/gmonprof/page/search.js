// As on the command line, plain text or a regular expression; but here case is ignored.

/** Null if the text is none, or is one that everything matches. @param {string} text */
function expressionOf(text) {
  try {
    const expression = new RegExp(text, "i");
    return expression.test("") ? null : expression;
  } catch {
    return null;
  }
}

/** A name matches as it is shown too, however shortened. @param {string} text @param {Fn[]} functions */
function search(text, functions) {
  const expression = expressionOf(text);
  const plain = text.replace(/(?<=.)…$/, "").toLowerCase();
  const contains = (/** @type {string} */ name) => name.toLowerCase().includes(plain);
  const found = new Set(functions.filter((fn) => contains(fn.name) || fn.labels.some(contains) || expression?.test(fn.name)));
  return { found, isPlain: !expression };
}
