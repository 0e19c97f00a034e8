// Turns a function of single values into a kernel over columns.
//
// Its C++ types say how values are read and written: Word, bool, double, Text, Numeric, Interval, Json
// and Members, or those below; an Int128 result is a numeric. A NULL argument gives NULL without a call,
// unless its parameter can hold one, as std::optional can. Returning nothing gives NULL, and throwing an
// Error fails that row alone.
#pragma once

#include <optional>

#include "core/values/json/json.h"
#include "core/values/numbers/floating.h"
#include "core/values/times/interval.h"
#include "expr/registry.h"

namespace tideline::expr {

using Text = std::string_view;

/// A value of any type.
struct Any {
    Datum value;
    const Type& type;
};

/// The same, or NULL.
struct AnyOrNull : Any {};

/// All the remaining arguments, any of which may be NULL.
struct Rest {
    std::size_t size() const { return arguments.size(); }
    Any operator[](std::size_t index) const { return {arguments[index].datum(row), *arguments[index].type}; }

    std::span<const Argument> arguments;
    std::size_t row;
};

/// Comes last, and stands for no argument.
struct ResultType {
    const Type& type;
};

/// Calls `resume`, which pushes results from `call.result.size()` on, until every row has one.
void run_past_errors(const Invocation& call, Kernel resume);

namespace lifting {

template <class T>
inline constexpr bool kIsWord = std::is_arithmetic_v<T> && !std::is_same_v<T, Int128>;
template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;
template <class T>
inline constexpr bool kTakesNull = kIsOptional<T> || std::is_same_v<T, AnyOrNull> || std::is_same_v<T, Rest>;

template <class T>
T from_word(Word word) {
    if constexpr (std::is_same_v<T, double>) {
        return to_double(word);
    } else {
        return static_cast<T>(word);
    }
}

template <class T>
Word into_word(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return to_word(value);
    } else {
        return static_cast<Word>(value);
    }
}

template <class T>
[[gnu::always_inline]] inline T read(const Invocation& call, std::size_t place, std::size_t row) {
    if constexpr (std::is_same_v<T, ResultType>) {
        return {call.result_type};
    } else if constexpr (std::is_same_v<T, Rest>) {
        return {call.arguments.subspan(place), row};
    } else {
        const Argument& argument = call.arguments[place];
        if constexpr (kIsWord<T>) {
            return from_word<T>(argument.column->word(row));
        } else if constexpr (kIsOptional<T>) {
            if (argument.column->is_null(argument.index(row))) return std::nullopt;
            return read<typename T::value_type>(call, place, row);
        } else if constexpr (std::is_base_of_v<Any, T>) {
            return {Any{argument.datum(row), *argument.type}};
        } else if constexpr (std::is_same_v<T, Members>) {
            return {*argument.type, argument.column->bytes(argument.index(row))};
        } else if constexpr (requires { T::decode(Text()); }) {
            return T::decode(argument.column->bytes(argument.index(row)));
        } else {
            return T(argument.column->bytes(argument.index(row)));
        }
    }
}

template <class T>
void write(Column& out, const T& value) {
    if constexpr (std::is_same_v<T, Int128>) {
        Numeric::push(out, value);
    } else if constexpr (kIsWord<T>) {
        out.push_word(into_word(value));
    } else if constexpr (kIsOptional<T>) {
        if (value) {
            write(out, *value);
        } else {
            out.push_null();
        }
    } else if constexpr (std::is_convertible_v<T, Datum>) {
        out.push(value);
    } else if constexpr (requires { value.push_to(out); }) {
        value.push_to(out);
    } else if constexpr (std::is_convertible_v<T, Text>) {
        out.push_bytes(value);
    } else {
        out.push_bytes(value.bytes());
    }
}

/// Of the arguments whose bit is set in `places`, those that may hold a NULL.
unsigned nullable_among(const Invocation& call, unsigned places);
bool any_null(const Invocation& call, unsigned places, std::size_t row);

template <class Callable, class Result, class... Parameters>
class Loop {
public:
    static Implementation implementation() {
        return {[](const Invocation& call) { run_past_errors(call, resume); },
                !(kTakesNull<Parameters> || ...)};
    }

private:
    static void resume(const Invocation& call) { run(call, std::index_sequence_for<Parameters...>()); }

    template <std::size_t... Places>
    static void run(const Invocation& call, std::index_sequence<Places...> /*places*/) {
        constexpr unsigned kStrictPlaces = ((kTakesNull<Parameters> ? 0U : 1U << Places) | ... | 0U);
        const unsigned nullable = nullable_among(call, kStrictPlaces);
        if constexpr (kIsWord<Result> && (kIsWord<Parameters> && ...)) {
            if (nullable == 0) {
                run_on_words(call.result, call.size, call.arguments[Places].column->words()...);
                return;
            }
        }
        for (std::size_t row = call.result.size(); row < call.size; ++row) {
            if (nullable != 0 && any_null(call, nullable, row)) {
                call.result.push_null();
            } else {
                write(call.result, Callable()(read<Parameters>(call, Places, row)...));
            }
        }
    }

    /// Plain arrays in and out, so that the compiler can vectorise the loop.
    template <class... Words>
    static void run_on_words(Column& result, std::size_t size, const Words*... inputs) {
        std::size_t row = result.size();
        Word* out = result.extend_words(size - row) - row;
        try {
            for (; row < size; ++row) out[row] = into_word(Callable()(from_word<Parameters>(inputs[row])...));
        } catch (const Error&) {
            result.truncate(row);
            throw;
        }
    }
};

template <class Callable, class Result, class... Parameters>
Implementation loop_for(Result (* /*shape*/)(Parameters...)) {
    return Loop<Callable, Result, std::remove_cvref_t<Parameters>...>::implementation();
}

template <auto Function>
struct Caller {
    template <class... Arguments>
    auto operator()(const Arguments&... arguments) const {
        return Function(arguments...);
    }
};

}  // namespace lifting

/// For a lambda that captures nothing.
template <class Lambda>
Implementation lift(Lambda lambda) {
    return lifting::loop_for<Lambda>(+lambda);
}

template <auto Function>
Implementation lift() {
    return lifting::loop_for<lifting::Caller<Function>>(Function);
}

/// For a function of text, as `Plain` where that has no collation, and otherwise as `Collated`.
template <Implementation (*Plain)(), Implementation (*Collated)()>
Implementation by_collation() {
    return {[](const Invocation& call) {
        (call.arguments[0].type->collation == nullptr ? Plain() : Collated()).kernel(call);
    }};
}

/// Gives its first argument back.
Implementation identity();

/// The array or record of these members.
std::string pack_list(Rest members);

/// The value of an argument that is a literal other than NULL.
const Value* known_value(const ExprPtr& argument);

}  // namespace tideline::expr
