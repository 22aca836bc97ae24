#!/usr/bin/env bash
# Installs the package in another folder as a user would, and deliberates a case there.
# With `git`, it installs the last commit from a git URL in place of the packed tarball.
# With `clone`, it packs a fresh clone, in which nothing is installed yet.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

if [ "${1:-}" = git ]; then
  package="git+file://$root"
elif [ "${1:-}" = clone ]; then
  git clone --quiet "$root" clone
  package="./clone/$(cd clone && npm pack --silent | tail -n 1)"
else
  package="./$(npm pack --silent "$root" | tail -n 1)"
fi
echo '{"private": true}' >package.json
npm install --no-audit --no-fund --loglevel=error "$package"

npx --no-install consilium run node_modules/consilium/assets/samples --format jsonl >results.jsonl
node -e '
  const results = fs.readFileSync("results.jsonl", "utf8").trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(results.length, fs.readdirSync("node_modules/consilium/assets/samples").filter((file) => file.endsWith(".json")).length);
  for (const { status, risk } of results) assert(status === "completed" && risk > 0 && risk < 1, `${status}, risk ${risk}`);
'
npx --no-install consilium verify --all
test -f node_modules/consilium/dist/apps/console/index.html
