// Evaluates an expression a column at a time, reusing its buffers from call to call.
#pragma once

#include <optional>

#include "core/rows/block.h"
#include "expr/expr.h"
#include "expr/function.h"

namespace tideline::expr {

/// The rows to evaluate: all `size` rows of `columns`, or only the `size` selected ones.
struct Input {
    std::uint32_t row(std::size_t index) const {
        return selected == nullptr ? static_cast<std::uint32_t>(index) : selected[index];
    }
    /// The same columns, under another selection.
    Input only(Selection rows) const { return {columns, rows.size(), now, rows.data()}; }

    ColumnRefs columns;
    std::size_t size = 0;
    Time now = 0;
    const std::uint32_t* selected = nullptr;
};

class Evaluator {
public:
    explicit Evaluator(ExprPtr expression);

    /// One value for each row evaluated, valid until the next call and while the input lives.
    /// Errors are appended in the order met, under their row's place in `input.columns`.
    const Column& evaluate(const Input& input, RowErrors& errors);

private:
    /// Which argument gave a row its value, and where in that argument's column.
    struct Choice {
        const Column* column;
        std::uint32_t index;
    };

    Argument as_argument(const Input& input, RowErrors& errors);
    const Column& repeat(Datum value, std::size_t count);
    const Column& evaluate_call(const Input& input, RowErrors& errors);
    const Column& evaluate_connective(const Input& input, RowErrors& errors);
    const Column& evaluate_case(const Input& input, RowErrors& errors);
    const Column& evaluate_coalesce(const Input& input, RowErrors& errors);
    const Column& evaluate_in_set(const Input& input, RowErrors& errors);
    const Column& evaluate_catching(const Input& input);

    void reopen_all(const Input& input);
    Input open_rows(const Input& input) const;
    template <class Settles>
    void settle(Settles settles);
    const Column& gather_choices();

    ExprPtr expression_;
    std::vector<Evaluator> arguments_;
    std::vector<Argument> values_;
    Column result_;

    // The rows whose value is still open: their places in the result, and in the input.
    Buffer<std::uint32_t> open_places_;
    Buffer<std::uint32_t> open_rows_;
    Buffer<std::uint32_t> taken_places_;
    Buffer<std::uint32_t> taken_rows_;
    Buffer<Choice> choices_;
    Buffer<std::uint8_t> saw_null_;
};

/// Evaluates over one row, or none for a constant. Throws the error, if there is one.
Value evaluate_row(const ExprPtr& expression, const Row& row = {}, std::span<const Type> types = {});

}  // namespace tideline::expr
