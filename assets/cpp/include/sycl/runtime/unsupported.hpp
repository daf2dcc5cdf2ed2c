// The parts of SYCL that Dagscope lacks. Using one gives an `unsupported` finding that names it.
#pragma once

namespace sycl {

#define DAGSCOPE_SYCL_LACKS(what) __attribute__((unavailable("unsupported: " what)))
#define DAGSCOPE_SYCL_IMAGES DAGSCOPE_SYCL_LACKS("SYCL's images and samplers are not simulated. Use a buffer.")
#define DAGSCOPE_SYCL_BUNDLES DAGSCOPE_SYCL_LACKS("SYCL's kernel bundles and kernel objects are not simulated.")
#define DAGSCOPE_SYCL_CONSTANTS                                                                                        \
  DAGSCOPE_SYCL_LACKS("SYCL's specialization constants are not simulated. Capture the value.")
#define DAGSCOPE_SYCL_INTEROP DAGSCOPE_SYCL_LACKS("A simulated device has no native back end to interoperate with.")

template <int = 1, class = void> class DAGSCOPE_SYCL_IMAGES image {};
template <int = 1, class = void> class DAGSCOPE_SYCL_IMAGES sampled_image {};
template <int = 1, class = void> class DAGSCOPE_SYCL_IMAGES unsampled_image {};
class DAGSCOPE_SYCL_IMAGES sampler {};
class DAGSCOPE_SYCL_IMAGES image_sampler {};
enum class DAGSCOPE_SYCL_IMAGES image_format;
enum class DAGSCOPE_SYCL_IMAGES image_channel_order;
enum class DAGSCOPE_SYCL_IMAGES image_channel_type;

enum class bundle_state { input, object, executable };
template <bundle_state> class DAGSCOPE_SYCL_BUNDLES kernel_bundle {};
class DAGSCOPE_SYCL_BUNDLES kernel {};
class DAGSCOPE_SYCL_BUNDLES kernel_id {};
class DAGSCOPE_SYCL_BUNDLES program {};
template <class = void> DAGSCOPE_SYCL_BUNDLES int get_kernel_id();
DAGSCOPE_SYCL_BUNDLES int get_kernel_ids();
template <bundle_state, class... T> DAGSCOPE_SYCL_BUNDLES int get_kernel_bundle(const T &...);
template <class, bundle_state, class... T> DAGSCOPE_SYCL_BUNDLES int get_kernel_bundle(const T &...);
template <bundle_state, class... T> DAGSCOPE_SYCL_BUNDLES bool has_kernel_bundle(const T &...);

template <class T> class DAGSCOPE_SYCL_CONSTANTS specialization_id {};
class DAGSCOPE_SYCL_CONSTANTS kernel_handler {};

class DAGSCOPE_SYCL_INTEROP interop_handle {};
template <auto, class T> DAGSCOPE_SYCL_INTEROP int get_native(const T &);
template <auto, class... T> DAGSCOPE_SYCL_INTEROP int make_platform(const T &...);
template <auto, class... T> DAGSCOPE_SYCL_INTEROP int make_device(const T &...);
template <auto, class... T> DAGSCOPE_SYCL_INTEROP int make_context(const T &...);
template <auto, class... T> DAGSCOPE_SYCL_INTEROP int make_queue(const T &...);
template <auto, class... T> DAGSCOPE_SYCL_INTEROP int make_event(const T &...);

#undef DAGSCOPE_SYCL_INTEROP
#undef DAGSCOPE_SYCL_CONSTANTS
#undef DAGSCOPE_SYCL_BUNDLES
#undef DAGSCOPE_SYCL_IMAGES
#undef DAGSCOPE_SYCL_LACKS

} // namespace sycl
