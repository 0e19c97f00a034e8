// A database's definitions in other SQL dialects.
#pragma once

#include "tideline/tideline.h"

namespace tideline::api {

struct ExportedFile {
    std::string name;  ///< A relative path, with `/` between folders.
    std::string contents;
};

/// Something that the target cannot express, or might answer differently.
struct ExportProblem {
    std::string object;
    std::string construct;
    std::string explanation;
    bool left_out = false;  ///< Otherwise the object was written, with this as a caution.
};

struct Export {
    std::vector<ExportedFile> files;
    std::vector<ExportProblem> problems;
};

std::vector<std::string> export_dialects();

/// Exports the objects, named as SQL would name them, with all that they depend on; with none, everything.
/// It runs as a statement of the session, which must not be in a transaction. `done` is called once, on the
/// engine's thread, as that statement's last event would be.
void export_objects(Session& session, const std::string& dialect, const std::vector<std::string>& objects,
                    std::function<void(std::variant<Export, Failure>)> done);

/// The same for a workspace that is not open, which it waits to read. Nothing is written to the file, and its
/// sources and sinks are not started.
std::variant<Export, Failure> export_workspace(const std::string& path, const std::string& dialect,
                                               const std::vector<std::string>& objects);

}  // namespace tideline::api
