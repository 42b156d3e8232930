// What the interpreter is timed on. It shares no code with training.js.
function queens(size, columns) {
    if (columns.length === size) return 1;
    var ways = 0;
    for (var column = 0; column < size; column++) {
        var isSafe = true;
        for (var row = 0; isSafe && row < columns.length; row++)
            isSafe = columns[row] !== column && Math.abs(columns[row] - column) !== columns.length - row;
        if (isSafe) ways += queens(size, columns.concat(column));
    }
    return ways;
}

function editDistance(from, to) {
    var above = [];
    for (var j = 0; j <= to.length; j++) above[j] = j;
    for (var i = 1; i <= from.length; i++) {
        var row = [i];
        for (j = 1; j <= to.length; j++)
            row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (from.charAt(i - 1) === to.charAt(j - 1) ? 0 : 1));
        above = row;
    }
    return above[to.length];
}

function orbit(steps) {
    var body = {x: 1, y: 0, dx: 0, dy: 1};
    while (steps--) {
        var distance = Math.sqrt(body.x * body.x + body.y * body.y), pull = 0.001 / (distance * distance * distance);
        body = {x: body.x + body.dx * 0.001, y: body.y + body.dy * 0.001, dx: body.dx - body.x * pull, dy: body.dy - body.y * pull};
    }
    return body.x.toFixed(4);
}

[queens(8, []), editDistance(Array(60).join("profile"), Array(70).join("compiler")), orbit(200000)].join();
