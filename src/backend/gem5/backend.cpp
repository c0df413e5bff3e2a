#include "backend/gem5/gem5.hpp"
#include "common/error.hpp"

namespace upset::gem5 {

std::unique_ptr<campaign::Backend> make_backend(const campaign::Workload&, const Setup&) {
    throw InputError("this build cannot drive gem5; use --backend embedded");
}

} // namespace upset::gem5
