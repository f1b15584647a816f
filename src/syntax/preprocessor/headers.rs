//! What stands in for the headers of C. The functions need no declaration, as the reader of C knows them by name.

pub(super) const BUILT_IN: &str = "#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __STDC_VERSION__ 201112L";

const COMMON: &str = "
#define NULL ((void *) 0)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define EOF (-1)
#define offsetof(type, member) __builtin_offsetof(type, member)
typedef unsigned long size_t;
typedef long ssize_t, ptrdiff_t;
typedef struct _IO_FILE FILE;
";

const ASSERT: &str = "
#undef assert
#ifdef NDEBUG
#define assert(test) ((void) 0)
#endif
";

const BOOLEANS: &str = "
#define bool _Bool
#define true 1
#define false 0
";

const WIDTHS: &str = "
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, intptr_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t;
";

const LIMITS: &str = "
#define CHAR_BIT 8
#define INT_MAX 2147483647
#define INT_MIN (-2147483648)
#define UINT_MAX 4294967295
";

const HEADERS: [(&str, &str); 11] = [
    ("assert.h", ASSERT),
    ("inttypes.h", WIDTHS),
    ("limits.h", LIMITS),
    ("malloc.h", ""),
    ("stdbool.h", BOOLEANS),
    ("stddef.h", ""),
    ("stdint.h", WIDTHS),
    ("stdio.h", ""),
    ("stdlib.h", ""),
    ("string.h", ""),
    ("verifier-builtins.h", ""),
];

/// Whether `name` is no file of the user's, even in quotes.
pub(super) fn is_standard(name: &str) -> bool {
    HEADERS.iter().any(|header| header.0 == name)
}

/// What the system's header `name` supplies.
pub(super) fn text(name: &str) -> String {
    HEADERS.iter().filter(|header| header.0 == name).fold(COMMON.into(), |text, header| text + header.1)
}
