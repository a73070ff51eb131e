# Fails if the output of score_logs.py falls below what Wick is held to.
BEGIN { floor["tune"] = 88; floor["check"] = 74; floor["cidiff"] = 95; floor["logdx"] = 72 }

function hold(what, value, least) {
  checked++
  if (value + 0 < least) {
    print what " is " value ", under " least "%"
    failed = 1
  }
}

$1 in floor && $4 == "first" { hold($1, $5, floor[$1]) }
$1 == "veloren" { hold("veloren's precision", $6, 85); hold("veloren's recall", $8, 95) }

END { exit failed || checked != 6 }
