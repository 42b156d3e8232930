const { pbkdf2Sync } = require("crypto");
const { execSync } = require("child_process");
const numbers = Array.from({ length: 500000 }, (_, i) => (i * 7919) % 100003);
console.log(numbers.sort((a, b) => a - b)[1234], execSync("echo child").toString());
console.log(pbkdf2Sync("word", "salt", 1000000, 16, "sha256").toString("hex"));
