// What a target's queries can say, and how. Whatever a grammar does not list is reported, not guessed at.
#pragma once

#include "export/event_time.h"
#include "export/job.h"
#include "export/query/rules.h"

namespace tideline::exporting {

enum class Feature : std::uint8_t {
    /// It is PostgreSQL: all of that's functions, operators and syntax, and its sessions' time zones.
    Everything,
    Coercion,  ///< A string literal takes its type from its context, and mixed types convert, as here.
    MzNow,
    Now,             ///< NOW() moves on in a condition on a timestamp.
    Recursion,       ///< WITH RECURSIVE
    TypedRecursion,  ///< WITH MUTUALLY RECURSIVE
    RecursiveViews,  ///< DECLARE RECURSIVE VIEW
    AnySubquery,     ///< In any place, with any correlation, and LATERAL.
    NotIn,           ///< NOT IN (subquery) heeds NULLs.
    ThetaJoins,      ///< Joins with no equality to match by.
    EmptyTotals,     ///< Aggregates with no key give a row even when there is no input.
    GroupingSets,
    OrderedAggregates,
    OrderedSets,  ///< WITHIN GROUP
    DistinctOn,
    RowNumbers,     ///< row_number() with no condition that bounds it.
    GlobalWindows,  ///< With no PARTITION BY.
    PeerFrames,     ///< The default frame takes in the current row's peers.
    CountedSets,    ///< INTERSECT ALL and EXCEPT ALL
    Offset,
    SetFunctions,    ///< generate_series, functions of several rows outside FROM, and ANY of an array.
    OuterFunctions,  ///< LEFT JOIN with a function.
    Ordinality,
    EmitOnClose,
    Locales,  ///< Text sorts by the database's locale, unless COLLATE says otherwise.
};

/// A call with OVER.
struct WindowUse {
    bool is_ranking() const;
    /// Whether its frame makes a difference.
    bool is_framed() const;
    bool has_default_frame() const;
    /// Whether its frame is of ROWS, and excludes none.
    bool counts_rows() const;
    bool depends_on_ties() const;

    const ast::Call& call;
    ast::Window window;
    std::vector<Type> order{};
};

/// An ASOF JOIN, with its parts as they are written.
struct AsOfUse {
    std::string condition() const;
    /// From its keywords on.
    std::string in_tideline() const;

    bool is_outer = false;
    std::string right{};
    std::vector<std::string> equalities{};
    std::string symbol{}, inequality{};  ///< With the left side's time first.
};

/// An item of FROM that adds `window_start` and `window_end` to a relation.
struct OwnWindows {
    std::string text{};  ///< Empty if the target has none for these.
    std::string_view caution{};
    bool closes = false;       ///< Grouping by both bounds holds a window back until the watermark passes it.
    bool needs_casts = false;  ///< The bounds must be cast to the type that they have here.
};

class Grammar {
public:
    Grammar(std::string_view title, std::set<Feature> features, std::vector<Rule> rules)
        : title_(title), features_(std::move(features)), rules_(std::move(rules)) {}
    virtual ~Grammar() = default;

    /// Tideline's, which has all that a query can say.
    static const Grammar& own();
    /// All that PostgreSQL has.
    static std::set<Feature> postgres_features();

    std::string_view title() const { return title_; }
    bool has(Feature feature) const { return features_.contains(feature); }
    /// Throws, naming the construct, unless it has the feature.
    void require(Feature feature, std::string_view construct) const;
    Inexpressible lacks(std::string construct) const;
    std::span<const Rule> rules() const { return rules_; }

    // By default these are PostgreSQL's. No result has a line end in it, so that a query can be indented.
    virtual std::string name(std::string_view name) const;
    virtual std::string text(std::string_view text) const;
    virtual std::string relation(const Object& object) const;
    /// Throws if the target has nothing that serves.
    virtual std::string type(const Type& type) const;
    /// What is lost when a value of the type is stored there; empty if nothing.
    virtual std::string_view loss(const Type& /*type*/) const { return {}; }
    /// Whether it evaluates rows that were never true, such as a join's padded row before its match has come.
    virtual bool has_transient_rows() const { return false; }
    /// `value` is as PostgreSQL prints it.
    virtual std::string constant(const Type& type, const std::string& value) const;

    // By default it has none of these, and they are rewritten.
    virtual bool takes_window(const WindowUse& /*use*/) const { return false; }
    virtual OwnWindows windows(const TimeWindows& /*terms*/) const { return {}; }
    /// From its keywords on.
    virtual std::string as_of_join(const AsOfUse& /*use*/) const { return {}; }

protected:
    void check_one_line(std::string_view name) const;

private:
    std::string_view title_;
    std::set<Feature> features_;
    std::vector<Rule> rules_;
};

}  // namespace tideline::exporting
