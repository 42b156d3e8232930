// What the interpreter is profiled on: primes, a word count, a tree and a matrix.
function countPrimes(limit) {
    var isComposite = [], count = 0;
    for (var i = 0; i <= limit; i++) isComposite.push(false);
    for (var n = 2; n <= limit; n++) {
        if (isComposite[n]) continue;
        count++;
        for (var multiple = n * 2; multiple <= limit; multiple += n) isComposite[multiple] = true;
    }
    return count;
}

function countWords(total) {
    var counts = {}, seed = 1;
    for (var i = 0; i < total; i++) {
        seed = (seed * 1103 + 12345) % 65521;
        var word = "w" + (seed % 997).toString(36);
        counts[word] = (counts[word] || 0) + word.charCodeAt(1);
    }
    return Object.keys(counts).sort().join(" ").length;
}

function Tree(depth) {
    this.left = depth ? new Tree(depth - 1) : null;
    this.right = depth ? new Tree(depth - 1) : null;
}
Tree.prototype.size = function () { return this.left ? 1 + this.left.size() + this.right.size() : 1; };

function traceOfSquare(size) {
    var rows = [], trace = 0;
    for (var i = 0; i < size; i++) {
        rows[i] = [];
        for (var j = 0; j < size; j++) rows[i][j] = Math.floor(i * 0.7 - j) / 3;
    }
    for (i = 0; i < size; i++)
        for (j = 0; j < size; j++) trace += rows[i][j] * rows[j][i];
    return trace;
}

[countPrimes(400000), countWords(100000), new Tree(15).size(), traceOfSquare(400)].join();
