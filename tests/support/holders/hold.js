const mebibyte = () => new Array(1 << 17).fill(0.5);
globalThis.held = Array.from({ length: Number(process.argv[2]) }, mebibyte);
for (let i = 0; i < 300; i++) globalThis.garbage = mebibyte();
console.log("held");
console.error("and done");
