/** A gate in front of a DAO, or of anything else that is slow to say "absent". */
@NullMarked
package io.bloomgate.dao;

import org.jspecify.annotations.NullMarked;
