/**
 * Works out what a PostgreSQL statement can do to the gated columns, without running it.
 *
 * <p>Start with {@link io.bloomgate.spring.internal.sql.EffectsCollector}. It splits the SQL into
 * tokens, finds the writes that those spell out, and then asks the {@link
 * io.bloomgate.spring.internal.sql.Catalog} what else they set off: triggers, functions, defaults
 * and cascades. The result is a {@link io.bloomgate.spring.internal.sql.SqlEffects}.
 *
 * <p>This is no full parser. It may err only by finding too much, which costs a scan, whereas a
 * write that it missed would be a false negative. So a name stands for every object that has it, a
 * value counts as computed unless it is plainly not, and SQL that is not understood may do
 * anything.
 */
@NullMarked
package io.bloomgate.spring.internal.sql;

import org.jspecify.annotations.NullMarked;
