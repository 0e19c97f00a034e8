#include "core/rows/tail_pool.h"
#include "core/short_bytes.h"

namespace tideline {

const char* CommonTails::share(std::string_view tail) {
    if (credit_ == 0) return nullptr;
    if (const auto known = tails_.find(tail); known != tails_.end()) {
        credit_ = std::min(credit_ + 1, kMostCredit);
        return known->data();
    }
    if (--credit_ == 0) tails_ = {};
    if (credit_ == 0 || tail.size() > kBytes - bytes_.size()) return nullptr;
    bytes_.append(tail);
    return tails_.emplace(bytes_.end() - tail.size(), tail.size()).first->data();
}

const char* TailPool::copy(std::string_view bytes) {
    if (bytes.empty()) return nullptr;
    if (!common_ && memory_ > 2 * CommonTails::kBytes) {
        common_ = std::make_unique<CommonTails>();
        memory_ += CommonTails::kBytes;
    }
    if (const char* shared = common_ ? common_->share(bytes) : nullptr) return shared;
    char* piece = allocate(bytes.size());
    copy_bytes(bytes, piece);
    return piece;
}

char* TailPool::allocate(std::size_t size) {
    if (size > kLargestPooled) {
        Buffer<char> own;
        char* piece = own.extend(size);
        large_.emplace(piece, std::move(own));
        memory_ += size;
        return piece;
    }
    const std::size_t grains = size_class(size);
    if (grains < released_.size() && released_[grains] != nullptr) {
        char* piece = released_[grains];
        std::memcpy(static_cast<void*>(&released_[grains]), piece, sizeof(char*));
        return piece;
    }
    if (unused_.size() < grains * kGrain) {
        const std::size_t slab_size = std::clamp(memory_, kLargestPooled, kLargestSlab);
        unused_ = {slabs_.emplace_back().extend(slab_size), slab_size};
        memory_ += slab_size;
    }
    return std::exchange(unused_, unused_.subspan(grains * kGrain)).data();
}

void TailPool::release(std::string_view copied) {
    if (common_ && common_->holds(copied)) return;
    if (copied.size() > kLargestPooled) {
        large_.erase(copied.data());
        memory_ -= copied.size();
    } else if (!copied.empty()) {
        const std::size_t grains = size_class(copied.size());
        if (grains >= released_.size()) released_.resize(grains + 1);
        char* piece = const_cast<char*>(copied.data());
        std::memcpy(piece, static_cast<const void*>(&released_[grains]), sizeof(char*));
        released_[grains] = piece;
    }
}

}  // namespace tideline
