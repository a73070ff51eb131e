# shellcheck shell=bash

# What wick opens while it runs, and ldd therefore does not list.
# shellcheck disable=SC2034
loaded_libraries=(libcurl.so.4 libpq.so.5)

# libraries_of PROGRAM [LIBRARY...]: prints the paths of all that they need, apart from glibc.
libraries_of() {
  LD_PRELOAD="${*:2}" ldd "$1" | awk -v wanted="${*:2}" '
    $2 == "=>" && $3 ~ /^\// { found[$1]; if ($1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/) print $3 }
    $3 == "not" { wanted = wanted " " $1 }
    END {
      for (i = split(wanted, names); i > 0; --i) {
        if (!(names[i] in found)) { print "cannot find " names[i] >"/dev/stderr"; exit 2 }
      }
    }'
}
