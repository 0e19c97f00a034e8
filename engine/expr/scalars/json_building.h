// What the functions and the aggregates that build JSON share.
#pragma once

#include "core/values/json/json_text.h"
#include "expr/lift.h"

namespace tideline::expr {

/// The text of a scalar that is to be an object's key.
std::string json_key_text(Any key);

/// How a family of functions converts values and gathers them, so that one template serves both.
struct AsJsonb {
    static std::string convert(Any x) { return to_json(x.type, x.value); }
    static JsonArrayBuilder array() { return {}; }
    static JsonObjectBuilder object(std::string_view /*open*/, std::string_view /*close*/) { return {}; }
};

struct AsJson {
    static std::string convert(Any x) { return to_json_text(x.type, x.value); }
    static JsonTextBuilder array() { return JsonTextBuilder({"[", ", ", "]"}); }
    static JsonTextBuilder object(std::string_view open, std::string_view close) {
        return JsonTextBuilder({open, ", ", close, " : "});
    }
};

}  // namespace tideline::expr
