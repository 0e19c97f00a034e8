#include "core/values/numbers/floating.h"

#include <array>
#include <charconv>

#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/numbers/numeric.h"

namespace tideline {
namespace {

template <class Float>
double read_float(TypeId width, std::string_view text) {
    std::string_view number = ascii::trimmed(text);
    if (!number.starts_with("+-")) ascii::take(number, '+');
    Float value = 0;
    const auto [end, problem] = std::from_chars(number.begin(), number.end(), value);
    if (problem == std::errc::result_out_of_range) {
        throw Error(sqlstate::kNumericOutOfRange, "\"{}\" is out of range for type {}", text,
                    Type(width).name());
    }
    if (problem != std::errc() || end != number.end()) throw invalid_input(Type(width).name(), text);
    return value;
}

/// Whether `text` lies exactly halfway between a whole-numbered float and one of its neighbours.
template <class Float>
bool is_tie(std::string_view text, Float value) {
    const auto exact = [](Float whole) { return Numeric::parse(fmt::format("{:.0f}", whole)); };
    const Numeric mirror_image = Numeric::parse(text) * Numeric(2) - exact(value);
    return mirror_image.compare(exact(std::nextafter(value, Float{0}))) == 0 ||
           mirror_image.compare(exact(std::nextafter(value, value * 2))) == 0;
}

template <class Float>
std::string shortest_text(Float value) {
    constexpr auto kLargestPlain = static_cast<Float>(std::is_same_v<Float, float> ? 1e6 : 1e15);
    const Float magnitude = std::abs(value);
    const bool plain = value == 0 || (magnitude >= static_cast<Float>(1e-4) && magnitude < kLargestPlain);
    std::array<char, 32> buffer{};
    const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
    std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, style).ptr);
    if (magnitude < 2 / std::numeric_limits<Float>::epsilon()) return text;
    // PostgreSQL does not count on a reader to break a tie its way, so 1e23 gets more digits.
    for (int digits = 0; is_tie(text, value) || read_float<Float>(TypeId::Double, text) != value; ++digits) {
        text = fmt::format("{:.{}e}", value, digits);
    }
    return text;
}

}  // namespace

void throw_float_overflow() {
    throw Error(sqlstate::kNumericOutOfRange, "value out of range: overflow");
}

void throw_float_underflow() {
    throw Error(sqlstate::kNumericOutOfRange, "value out of range: underflow");
}

double narrow_to_real(double value) {
    const auto real = static_cast<float>(value);
    if (std::isinf(real) && !std::isinf(value)) throw_float_overflow();
    if (real == 0 && value != 0) throw_float_underflow();
    return real;
}

std::string format_float(TypeId width, double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
    return width == TypeId::Real ? shortest_text(static_cast<float>(value)) : shortest_text(value);
}

double parse_float(TypeId width, std::string_view text) {
    return width == TypeId::Real ? read_float<float>(width, text) : read_float<double>(width, text);
}

}  // namespace tideline
