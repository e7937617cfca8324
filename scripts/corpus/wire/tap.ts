// Runs a stdio server and copies what it is sent into a file. Usage: tap.ts FILE COMMAND…
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";

const [file = "", command = "", ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ["pipe", "inherit", "inherit"] });
process.stdin.on("data", (chunk: Buffer) => appendFileSync(file, chunk)).pipe(server.stdin);
