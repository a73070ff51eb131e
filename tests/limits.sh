#!/usr/bin/env bash
# usage: tests/limits.sh WICK [GROUP...]
# Inputs too large for the quick tests, on both sides of each limit that the manual states. Each must
# give the right answer within a cap on memory and processor time.
set -u
wick=$(realpath "$1")
shift
[[ $# -gt 0 ]] || set -- logs archives reports runs settings schemas
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export XDG_DATA_HOME=$work
passed=0 failed=0

# check NAME MEGABYTES STATUS TEXT ARGUMENT...: runs wick, which must print TEXT.
check() {
  local name=$1 cap=$2 expected=$3 text=$4 status=0 seconds kilobytes
  shift 4
  (ulimit -t 120 -v 12000000 && exec /usr/bin/time --format '%U %M' --output usage "$wick" "$@") >out 2>&1 || status=$?
  read -r seconds kilobytes < <(tail -n 1 usage)
  if ((status == expected && kilobytes / 1000 < cap)) && grep -qF -- "$text" out; then
    passed=$((passed + 1))
    echo "ok      $name: $seconds s, $((kilobytes / 1000)) MB"
  else
    failed=$((failed + 1))
    echo "FAILED  $name: exit $status, $seconds s, $((kilobytes / 1000)) MB; $(head -c 300 out)"
  fi
}

repeat() { yes "$1" | head -c "$2"; }
copies() { yes -- "$1" | head -n "$2" | tr -d '\n'; }
cause() { printf '\na.c:1:2: error: the cause\n'; }
found="a.c:1: the cause"

logs() {
  check "2 GB of output" 200 0 "$found" classify < <(repeat 'Compiling a file' 2G; cause)
  check "one line of 2 GB" 200 0 "$found" classify < <(repeat x 4G | tr -d '\n'; cause)
  check "200 MB of empty lines" 200 0 "$found" classify < <(repeat '' 200M; cause)
  check "long lines" 200 0 "$found" classify < <(repeat "$(copies 'word ' 2000)" 500M; cause)
  check "a line past 4,096 bytes" 200 0 'x ... x' classify --format json < <(printf 'a.c:1:2: error: %s\n' "$(copies x 5000)")
  check "two million errors" 200 0 "too many errors" classify < <(seq -f 'a.c:1:2: error: number %.0f' 2000000)
  check "16 MiB of failures" 200 0 "too many errors" classify \
    < <(seq -f "a.c:1:2: error: number %.0f $(copies 'word ' 800)$(printf '\n    1 | %s' "$(copies 'word ' 100)"{,,,,,,,,,})" 1900)
  check "a million failed steps" 200 0 "too many errors" classify \
    < <(repeat $'##[group]Run make\n##[endgroup]\nno\n##[error]Process completed with exit code 1.' 80M)
  check "a million passed steps" 200 0 "$found" classify \
    < <(repeat $'##[group]Run make\n##[endgroup]\nfine' 36M; cause)
}

archives() {
  check "endless gzip" 200 2 "expands past its limit" classify < <(repeat 'a line' 5G | gzip -1)
  { repeat 'Compiling a file' 250M; cause; } | zstd -q >under.zst
  repeat 'Compiling a file' 260M | zstd -q >over.zst
  check "zstd of 250 MiB" 200 0 "$found" classify under.zst
  check "zstd of 260 MiB" 200 2 "past its limit of 256 MiB" classify over.zst
  cp under.zst again.zst && zip -q both.zip under.zst again.zst
  check "two such files in one archive" 200 2 "past its limit of 256 MiB" classify both.zip

  mkdir many && (cd many && seq 49999 | xargs touch && cause >last) && tar -cf under.tar -C many .
  touch more && cp under.tar over.tar && tar -rf over.tar more
  check "an archive of 50,000 files" 300 0 "$found" classify --all under.tar
  check "an archive of 50,001 files" 200 2 "more than 50000 files" classify over.tar
  cause >0.log && zip -q 1.zip 0.log && zip -q 2.zip 1.zip && zip -q 3.zip 2.zip && zip -q 4.zip 3.zip
  check "archives 3 deep" 200 0 "$found" classify 3.zip
  check "archives 4 deep" 200 2 "more than 3" classify 4.zip
}

reports() {
  local bad='<testcase name="t"><failure message="the cause"/></testcase>'
  suite() { echo '<testsuite>' && yes "$1" | head -n "$2" && echo "$bad</testsuite>"; }
  check "JUnit of 250 MiB" 2500 0 "the cause" classify < <(suite '<testcase classname="gears.Spare" name="has_teeth" time="0.1"/>' 4000000)
  check "JUnit of a million failures" 1000 0 "too many" classify < <(suite "$bad" 1000000)
  check "JUnit past 256 MiB" 700 2 "limit of 256 MiB" classify < <(suite '<testcase name="t"/>' 100000000)
  nested() { copies '<testsuite>' "$1" && echo "$bad" && copies '</testsuite>' "$1"; }
  check "XML 100 deep" 200 0 "the cause" classify < <(nested 98)
  check "XML a million deep" 300 2 "100 deep" classify < <(nested 1000000)
  circle() { printf '[' && yes "{\"message\":\"$(copies 'Compiling a file\n' 10)\",\"type\":\"out\"}," | head -n "$1" && printf '%s' '{"message":"a.c:1:2: error: the cause\n","type":"out"}]'; }
  check "CircleCI's JSON of 240 MiB" 2500 0 "$found" classify < <(circle 1200000)
  check "CircleCI's JSON past 256 MiB" 700 2 "limit of 256 MiB" classify < <(circle 100000000)
}

runs() {
  mkdir run && cause >run/a.log
  manifest() { echo '{"commit": "c1", "jobs": [' && seq -f "{\"name\": \"job %.0f\", $1}," "$2" && echo '{"name": "last", "status": "failed", "log": "a.log"}]}'; }
  manifest '"status": "passed"' 1500000 >run/run.json
  check "a run.json of 63 MiB" 3000 1 "the cause" triage run
  manifest '"status": "passed"' 100000 >run/run.json
  check "recording 100,000 jobs" 500 0 "Recorded 1 run" record --db many.db run
  manifest '"status": "failed", "log": "a.log"' 20000 >run/run.json
  check "20,000 failed jobs" 500 1 "20001 jobs failed" triage --format markdown run
  check_size "20,000 failed jobs"
  { echo '{"jobs": [], "more": {' && seq -f '"key %.0f": {},' 3000000 && echo '"": 0}}'; } >run/run.json
  check "a run.json of three million keys" 3000 0 "Recorded" record --db keys.db run
  manifest '"status": "passed"' 1700000 >run/run.json
  check "a run.json past 64 MiB" 200 2 "larger than 64 MiB" triage run
  deep() { echo "{\"jobs\": [], \"more\": $(copies '[' "$1")$(copies ']' "$1")}"; }
  deep 31 >run/run.json
  check "JSON 32 deep" 200 0 "Recorded" record --db deep.db run
  deep 5000000 >run/run.json
  check "JSON five million deep" 200 2 "more than 32 deep" triage run

  manifest '' 0 >run/run.json && { head -c 20M /dev/urandom | base64 && cause; } >run/a.log
  check "a log past 16 MiB, compressed" 200 0 "Recorded 1 run" record --db large.db run
  check_size "a log past 16 MiB, compressed" large.db 1000000
}

# check_size NAME [FILE BYTES]: by default, that the output fits a comment.
check_size() {
  if (($(stat --format %s "${2-out}") > ${3-65536})); then
    failed=$((failed + 1))
    echo "FAILED  $1: ${2-the output} is too large"
  fi
}

settings() {
  cause >a.log
  use() { check "$@" classify --config settings.toml a.log; }
  seq -f $'[[known_flake]]\ntest = "test_%.0f"\nreason = "The test server starts slowly."' 800000 >settings.toml
  use "a wick.toml of 60 MiB" 3000 0 "$found"
  repeat '# a comment' 65M >settings.toml
  use "a wick.toml past 64 MiB" 200 2 "larger than 64 MiB"
  echo "a = $(copies '[' 1000000)" >settings.toml
  use "TOML with lists a million deep" 200 2 "settings.toml:1"
  echo "$(copies a. 1000000)a = 1" >settings.toml
  use "TOML with a key a million deep" 200 2 "settings.toml:1"
  seq 5000 | sed 's/.*/[[pattern]]\nid = "p&"\nmatch = "^gear & wobbles"/' >settings.toml
  use "5,000 patterns" 500 0 "$found"
  printf '[[pattern]]\nid = "p"\nmatch = "%s"\n' "$(copies '(gear|cog)' 100000)" >settings.toml
  use "a pattern of a megabyte" 500 2 "not a usable regular expression"
  printf '[[pattern]]\nid = "p"\nmatch = "%s"\n' "$(copies '(?:' 100000)wobbles$(copies ')' 100000)" >settings.toml
  use "a pattern nested 100,000 deep" 500 0 "$found"
}

schemas() {
  lint() { check "$1" "$2" "$3" "$4" schema lint --all "$5"; }
  one() { echo "$4" >one.txt && lint "$1" 200 "$2" "$3" one.txt; }
  one "a schema of 65,000 bytes" 0 "1 schema" "a::f($(seq -f 'int a%04.0f, ' 5900 | tr -d '\n')int z) -> ()"
  one "a schema of 10 MB" 1 "[limit]" "a::f($(copies 'int a, ' 1500000)int z) -> ()"
  one "types 32 deep" 0 "1 schema" "a::f(int$(copies '[]' 31) x) -> ()"
  one "lists 30,000 deep" 1 "[limit]" "a::f(int$(copies '[]' 30000) x) -> ()"
  one "tuples 30,000 deep" 1 "[limit]" "a::f($(copies '(' 30000)int$(copies ')' 30000) x) -> ()"
  one "a Union of 65" 1 "[limit]" "a::f(Union($(copies 'int, ' 64)str) x) -> ()"
  one "a default of 256 elements" 0 "1 schema" "a::f(int[256] x=1) -> ()"
  one "a default of two billion" 1 "[limit]" "a::f(int[2000000000] x=1) -> ()"
  one "3,000 errors in a schema" 1 "100 errors" "a::f($(seq -f 'int64_t a%.0f, ' 3000 | tr -d '\n')int z) -> ()"

  cxx() { echo 'TORCH_LIBRARY(a, m) {' && seq -f "m.def(\"f%.0f($2) -> ()\");" "$1" && echo '}'; }
  cxx 100000 'Tensor x' >old.cpp && cxx 100000 'int x' >new.cpp && cxx 100001 '' >more.cpp
  lint "100,000 declarations" 500 0 "100000 schemas" old.cpp
  lint "100,001 declarations" 500 2 "100000" more.cpp
  check "100,000 breaks" 2000 1 "argument-type-changed" schema diff --format markdown old.cpp new.cpp
  check_size "100,000 breaks"
  { cxx 1 '' && repeat 'int f(int);' 16000K; } >large.cpp
  lint "C++ of 16 MB" 1000 0 "1 schema" large.cpp
  { cxx 1 '' && repeat 'int f(int);' 17M; } >large.cpp
  lint "C++ past 16 MiB" 200 2 "16 MiB" large.cpp
  repeat 'int f(int);' 250M >large.cpp
  check "250 MiB with no schema" 600 0 "1 schema" schema lint large.cpp <(echo 'a::f() -> ()')
  truncate --size 257M large.cpp
  lint "a source past 256 MiB" 600 2 "256 MiB" large.cpp
  { cxx 1 '' && copies '{(' 4000000; } >deep.cpp
  lint "C++ eight million deep" 1000 0 "1 schema" deep.cpp
  cxx 1 '' | iconv -t UTF-16 >wide.cpp
  lint "C++ in UTF-16" 200 2 "UTF-16" wide.cpp

  local library=$'import torch\nlib = torch.library.Library("a", "DEF")'
  blocks() { echo "$library" && for ((i = 0; i < $1; i++)); do printf '%*sif x:\n' $i ''; done && printf '%*slib.define("f() -> ()")\n' "$1" ''; }
  blocks 99 >deep.py
  lint "Python blocks 100 deep" 200 0 "1 schema" deep.py
  blocks 3000 >deep.py
  lint "Python blocks 3,000 deep" 200 2 "100" deep.py
  { echo "$library" && echo "n = ($(seq -s , 50))" && for i in 0 1 2 3 4 5; do printf '%*sfor x in n:\n' $i ''; done && echo '      lib.define("f() -> ()") if x > 99 else None'; } >loops.py
  lint "Python with 15 billion steps" 400 2 "loops.py:" loops.py
  { echo "$library" && echo 's = "ab"' && copies 's = s + s;' 60 && printf '\nlib.define(s)\n'; } >doubling.py
  lint "Python that doubles a string" 400 2 "take too long" doubling.py
  { echo "$library" && echo 'lib.define("f() -> ()")' && yes 'x = f(1, "a")' | head -n 1150000; } >large.py
  lint "Python of 16 MB" 1500 0 "1 schema" large.py

  echo "- func: f(Tensor x) -> Tensor"$'\n'"  more: $(copies '[' 1000000)" >deep.yaml
  lint "YAML a million deep" 200 2 "100" deep.yaml
  printf -- '- func: f(Tensor x) -> Tensor\n  more: [\n' >broken.yaml
  lint "YAML that is not valid" 200 2 "broken.yaml:" broken.yaml
  seq -f $'- func: f%.0f(Tensor x) -> Tensor\n  dispatch: {CPU: f}' 100000 >large.yaml
  lint "YAML with 100,000 declarations" 500 0 "100000 schemas" large.yaml

  seq -f 'a::f(int a%.0f) -> ()' 1000 >old.txt && seq -f 'a::f(int b%.0f) -> ()' 1000 >new.txt
  check "1,000 declarations of one operator" 500 1 "argument-renamed" schema diff old.txt new.txt
  seq -f 'a::f(int b%.0f) -> ()' 1001 >new.txt
  check "1,001 declarations of one operator" 200 2 "1000" schema diff old.txt new.txt
}

for group in "$@"; do
  mkdir "$group" && cd "$group" && "$group"
  cd "$work" && rm -rf "$group"
done
echo "limits: $passed passed, $failed failed"
((failed == 0))
