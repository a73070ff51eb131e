// Parses, prints and compares PyTorch-style operator schemas. Link with Wick::schema.
//
//   const auto before = wick::schema::parse("demo::blur(Tensor x) -> Tensor");
//   const auto after = wick::schema::parse("demo::blur(Tensor x, int r=1) -> Tensor");
//   wick::schema::compare(before, after).backward;  // true
//
// Every function is safe to call from several threads at once.
#pragma once

#include "wick/schema/compare.h"
#include "wick/schema/parse.h"
#include "wick/schema/rules.h"
#include "wick/schema/schema.h"
