/* The C boundary of cudev4j-surf. */
#ifndef CUDEV4J_SURF_H
#define CUDEV4J_SURF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a cudev4j_operation. Its numbers and matrices are the members of the Task in
 * surf/rules/task.hpp, in their order. */
int64_t cudev4j_surf_operation(void);

#ifdef __cplusplus
}
#endif

#endif
