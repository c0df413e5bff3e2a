// Binds the parameters of a statement from left to right, and what is absent as NULL.
#pragma once

#include <SQLiteCpp/Statement.h>

#include <optional>
#include <string_view>

namespace upset::store {

class Row {
public:
    explicit Row(SQLite::Statement& statement) : statement_(&statement) {}

    /// `value` must last until `insert`.
    Row& text(const std::string& value) {
        statement_->bindNoCopy(++column_, value);
        return *this;
    }
    Row& text_or_null(const std::string& value) { return value.empty() ? null() : text(value); }
    /// `literal` ends in a NUL, or is empty for NULL.
    Row& word(std::string_view literal) {
        if (literal.empty()) {
            return null();
        }
        statement_->bindNoCopy(++column_, literal.data()); // NOLINT(*-stringview-data-usage)
        return *this;
    }
    Row& number(std::optional<std::uint64_t> value) {
        if (!value) {
            return null();
        }
        statement_->bind(++column_, static_cast<std::int64_t>(*value));
        return *this;
    }
    Row& real(std::optional<double> value) {
        if (!value) {
            return null();
        }
        statement_->bind(++column_, *value);
        return *this;
    }
    Row& null() {
        statement_->bind(++column_);
        return *this;
    }
    void insert() {
        statement_->exec();
        statement_->reset();
    }

private:
    SQLite::Statement* statement_;
    int column_ = 0;
};

} // namespace upset::store
