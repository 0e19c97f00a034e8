#pragma once

#include <QString>
#include <vector>

namespace tideline::widgets {

/// The manual's pages, which are built into the program.
class Manual {
public:
    struct Page {
        QString name;  ///< Its file's, such as "sql.md".
        QString title;
        QString markdown;
    };

    /// A place in a page.
    struct Hit {
        QString page;
        QString heading;
        QString text;  ///< To look for, under the heading.
        QString label;
        int score = 0;
    };

    static constexpr const char* kFunctions = "functions.md";
    static constexpr const char* kKeys = "keys.md";

    explicit Manual(const QString& keys);

    const std::vector<Page>& pages() const { return pages_; }
    const Page* find(const QString& name) const;
    /// The sections that have every word, best first. A function's own entry is best of all, and then a
    /// heading.
    std::vector<Hit> search(const QString& words) const;

private:
    std::vector<Page> pages_;
};

}  // namespace tideline::widgets
