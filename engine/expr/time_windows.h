// The arithmetic of windows in time, over a timestamp or a bigint. Lengths are in the time's own unit.
//
// None of it fails: a bound that is out of range is infinite, and an infinite time is its own window.
#pragma once

#include "expr/calls.h"

namespace tideline::expr {

/// The start of the window of this size that has the time in it.
ExprPtr window_start(const ExprPtr& time, Word size, Word offset);
/// The same, but a time whose window starts out of range stands for itself.
ExprPtr slice_of(const ExprPtr& time, Word size, Word offset);
ExprPtr later_by(const ExprPtr& time, Word length);
Word later_by(const Type& type, Word time, Word length);
/// The start of each window that has the time in it. A NULL time has one, which is NULL.
TableOverload hop_starts(const ExprPtr& time, Word slide, Word size, Word offset);

}  // namespace tideline::expr
