// SQL types. However many there are, a value is stored in one of just two ways.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tideline {

enum class TypeId : std::uint8_t {
    Unknown,  ///< A string literal or NULL whose context has not yet given it a type.
    Boolean,
    SmallInt,
    Integer,
    BigInt,
    Real,
    Double,
    Numeric,
    Text,
    Varchar,
    Char,  ///< Padded with spaces, which comparisons ignore.
    Bytea,
    Uuid,
    Date,
    TimeOfDay,
    Timestamp,
    TimestampTz,
    Interval,
    Json,
    Jsonb,
    Record,
};

enum class Physical : std::uint8_t {
    /// 64 bits. Booleans and integers of every width are sign-extended, both floats are a double's
    /// bits, dates count days from 1970-01-01, and times and timestamps count microseconds.
    Word,
    /// A run of bytes: text, and every type that does not fit a word.
    Bytes,
};

struct Field;

struct Type {
    Type(TypeId id = TypeId::Unknown) : id(id) {}

    static Type array_of(Type element);
    static Type record_of(std::vector<Field> fields);

    /// Whether this is `other` itself, and not an array of it.
    bool is(TypeId other) const { return id == other && !array; }
    bool is_integer() const { return is(TypeId::SmallInt) || is(TypeId::Integer) || is(TypeId::BigInt); }
    bool is_float() const { return is(TypeId::Real) || is(TypeId::Double); }
    bool is_number() const { return is_integer() || is_float() || is(TypeId::Numeric); }
    bool has_date() const { return is(TypeId::Date) || is(TypeId::Timestamp) || is(TypeId::TimestampTz); }
    bool is_string() const { return is(TypeId::Text) || is(TypeId::Varchar) || is(TypeId::Char); }

    Type element() const;
    Type without_modifiers() const;
    Physical physical() const;
    /// As PostgreSQL prints it: "character varying(10)", "integer[]".
    std::string name() const;
    /// The same, but with "timestamp" and "timestamptz" for the long names of times.
    std::string short_name() const;

    bool operator==(const Type& other) const;

    TypeId id;
    bool array = false;
    std::int32_t precision = -1;                       ///< Digits or characters; -1 for no limit.
    std::int32_t scale = 0;                            ///< Of a numeric with a precision.
    std::shared_ptr<const std::vector<Field>> fields;  ///< Of a record.
};

/// A column of a relation, or a member of a record.
struct Field {
    std::string name;
    Type type;

    bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

std::vector<Type> types_of(const Schema& schema);

}  // namespace tideline
