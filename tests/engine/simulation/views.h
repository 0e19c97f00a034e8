// The simulation's tables and views, and what each view must hold, worked out without the engine.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/time.h"

namespace tideline::testing::simulation {

inline constexpr int kKeys = 4;

struct Item {
    int key;
    Time ends;
};

/// The tables at one time. Every write appends its own id to some of the lists, so they tell when, and in
/// which order, the writes took effect.
struct State {
    Time time = 0;
    std::map<int, std::vector<int>> lists;
    std::map<int, Item> items;
};

/// As the simulated database prints them, with their counts.
using Rows = std::map<std::string, Diff>;

struct Relation {
    /// What follows SUBSCRIBE. The columns of `items` are named, since ALTER TABLE gives it others.
    std::string source() const { return name == "items" ? "(SELECT id, k, ends FROM items)" : name; }

    std::string name;
    std::string query;  ///< Empty for a table.
    std::string needs;  ///< The view that it reads, if any.
    std::string first_column;
    std::function<Rows(const State&)> answer;
};

/// The two tables, then the views.
const std::vector<Relation>& relations();

std::string list_text(const std::vector<int>& ids);
std::vector<int> parse_list(const std::string& text);

}  // namespace tideline::testing::simulation
