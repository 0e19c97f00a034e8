// The statements on sequences, types and functions, as written.
#pragma once

#include "sql/ast/table.h"

namespace tideline::sql::ast {

struct CreateSequence : Create {
    SequenceOptions sequence;
};

struct AlterSequence {
    Name name;
    bool if_exists = false;
    SequenceOptions sequence;
};

/// Any but an enum is opaque.
struct CreateType : Create {
    std::optional<std::vector<std::string>> labels;
};

/// ADD VALUE, or with an `old_label` RENAME VALUE.
struct AlterEnum {
    Name name;
    std::string label{};
    std::optional<std::string> old_label{};
    std::optional<std::string> neighbour{};
    bool is_after = true;
    bool if_not_exists = false;
};

/// It arrives as a table with one column, named `value`.
struct CreateDomain : Create {
    CreateTable table;
};

struct RoutineParameter {
    enum class Mode : std::uint8_t { In, Variadic, InOut, Out, Table };

    bool is_input() const { return mode <= Mode::InOut; }
    bool is_output() const { return mode >= Mode::InOut; }

    std::string name;
    TypeName type;
    Mode mode = Mode::In;
    ExprPtr default_value{};
    std::string default_text{};
};

struct CreateFunction : Create {
    std::vector<RoutineParameter> parameters{};
    std::optional<TypeName> result{};
    bool returns_set = false;
    QueryPtr body{};  ///< Its positions are in its own text.
    std::string body_text{};
    bool is_strict = false;
    std::string volatility = "volatile";
    std::optional<std::vector<std::string>> search_path{};
};

struct CreateAggregate : Create {
    std::vector<RoutineParameter> parameters{};
    TypeName state{};
    Name step{};
    std::optional<Name> finish{};
    std::optional<std::string> initial{};
};

struct CreateExtension : Create {
    std::string schema{};
};

/// The types that tell a routine from others of its name. Nothing if they are not given.
using ParameterTypes = std::optional<std::vector<TypeName>>;

}  // namespace tideline::sql::ast
