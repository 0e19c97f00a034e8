#include "support/simulated_disk.h"

#include <sqlite3.h>

#include <cstring>

namespace tideline::testing {

struct SimulatedDisk::Methods {
    struct Handle : sqlite3_file {
        SimulatedDisk* disk;
        File* file;
    };

    static SimulatedDisk& disk_of(sqlite3_vfs* vfs) { return *static_cast<SimulatedDisk*>(vfs->pAppData); }
    static SimulatedDisk& disk_of(sqlite3_file* handle) { return *static_cast<Handle*>(handle)->disk; }
    static File& file_of(sqlite3_file* handle) { return *static_cast<Handle*>(handle)->file; }

    static int read(sqlite3_file* handle, void* out, int size, sqlite3_int64 offset) {
        const std::string& contents = file_of(handle).cached;
        std::memset(out, 0, size);
        const std::size_t copied =
            contents.copy(static_cast<char*>(out), size, std::min<std::size_t>(offset, contents.size()));
        return copied == static_cast<std::size_t>(size) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
    }

    static int change(sqlite3_file* handle, Write write) {
        File& file = file_of(handle);
        if (disk_of(handle).fails_now()) return SQLITE_IOERR_WRITE;
        if (write.bytes && disk_of(handle).fills_now()) return SQLITE_FULL;
        if (disk_of(handle).is_full && write.bytes && write.offset + write.bytes->size() > file.cached.size())
            return SQLITE_FULL;
        apply(write, file.cached);
        file.unsynced.push_back(std::move(write));
        return SQLITE_OK;
    }

    static int sync(sqlite3_file* handle, int /*flags*/) {
        if (disk_of(handle).fails_now()) return SQLITE_IOERR_FSYNC;
        File& file = file_of(handle);
        for (const Write& write : file.unsynced) apply(write, file.durable);
        file.unsynced.clear();
        return SQLITE_OK;
    }

    static int open(sqlite3_vfs* vfs, const char* path, sqlite3_file* handle, int flags, int* granted) {
        static constexpr sqlite3_io_methods kMethods{
            .iVersion = 1,
            .xClose = [](sqlite3_file*) { return SQLITE_OK; },
            .xRead = read,
            .xWrite =
                [](sqlite3_file* to, const void* bytes, int size, sqlite3_int64 offset) {
                    return change(to, {static_cast<std::size_t>(offset),
                                       std::string(static_cast<const char*>(bytes), size)});
                },
            .xTruncate = [](sqlite3_file* to,
                            sqlite3_int64 size) { return change(to, {static_cast<std::size_t>(size), {}}); },
            .xSync = sync,
            .xFileSize =
                [](sqlite3_file* of, sqlite3_int64* size) {
                    *size = std::ssize(file_of(of).cached);
                    return SQLITE_OK;
                },
            .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
            .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
            .xCheckReservedLock = [](sqlite3_file*, int* is_locked) { return *is_locked = SQLITE_OK; },
            .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
            .xSectorSize = [](sqlite3_file*) { return 512; },
            .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
        };
        SimulatedDisk& disk = disk_of(vfs);
        const std::string name = path != nullptr ? path : "scratch" + std::to_string(disk.files_.size());
        *static_cast<Handle*>(handle) = {{&kMethods}, &disk, &disk.files_[name]};
        if (granted != nullptr) *granted = flags;
        return SQLITE_OK;
    }

    static int remove(sqlite3_vfs* vfs, const char* path, int /*sync_folder*/) {
        if (disk_of(vfs).is_off) return SQLITE_IOERR_DELETE;
        disk_of(vfs).files_[path] = {};
        return SQLITE_OK;
    }

    /// As on Unix, SQLite takes an empty file for none.
    static int access(sqlite3_vfs* vfs, const char* path, int /*flags*/, int* exists) {
        *exists = disk_of(vfs).files_[path].cached.empty() ? 0 : 1;
        return SQLITE_OK;
    }
};

SimulatedDisk::SimulatedDisk(unsigned seed)
    : random_(seed), vfs_(std::make_unique<sqlite3_vfs>(*sqlite3_vfs_find(nullptr))) {
    static unsigned disks = 0;
    name_ = "simulated" + std::to_string(++disks);
    vfs_->zName = name_.c_str();
    vfs_->pAppData = this;
    vfs_->szOsFile = sizeof(Methods::Handle);
    vfs_->xOpen = Methods::open;
    vfs_->xDelete = Methods::remove;
    vfs_->xAccess = Methods::access;
    sqlite3_vfs_register(vfs_.get(), 0);
}

SimulatedDisk::~SimulatedDisk() {
    sqlite3_vfs_unregister(vfs_.get());
}

std::size_t SimulatedDisk::size() const {
    std::size_t total = 0;
    for (const auto& [path, file] : files_) total += file.cached.size();
    return total;
}

void SimulatedDisk::lose_power() {
    for (auto& [path, file] : files_) {
        const bool is_lucky = random_() % 2 == 0;
        for (Write& write : file.unsynced) {
            const unsigned fate = is_lucky ? 0 : random_() % 4;
            if (fate == 1 && write.bytes) write.bytes->resize(random_() % write.bytes->size());
            if (fate != 2) apply(write, file.durable);
        }
        file.unsynced.clear();
        file.cached = file.durable;
    }
}

void SimulatedDisk::apply(const Write& write, std::string& contents) {
    if (!write.bytes) return contents.resize(write.offset);
    contents.resize(std::max(contents.size(), write.offset + write.bytes->size()));
    contents.replace(write.offset, write.bytes->size(), *write.bytes);
}

bool SimulatedDisk::fills_now() {
    if (!fills_after || (*fills_after)-- > 0) return false;
    fills_after.reset();
    return is_full = true;
}

bool SimulatedDisk::fails_now() {
    if (!fails_after || (*fails_after)-- > 0) return is_off;
    fails_after.reset();
    is_off |= failure_lasts;
    return true;
}

}  // namespace tideline::testing
