/**
 * Filters on disk, which spare an open the scan of every key. They are only a cache of the
 * database, and on any doubt they are rebuilt. Start at {@link
 * io.bloomgate.store.internal.saved.SavedFilters}, which says when they can be trusted.
 *
 * <p>Those that are written on closing and into checkpoints describe one exact state. Those that
 * {@link io.bloomgate.store.internal.saved.BackgroundSaves} writes while the store runs describe a
 * part of every later state, and after a crash {@link io.bloomgate.store.internal.saved.CatchUp}
 * adds the rest.
 *
 * <h2>Why resuming after a crash gives no false negative</h2>
 *
 * <p>Filters <i>cover</i> a table if they hold every key that the database has because of a record
 * in that table. A save takes four steps:
 *
 * <ol>
 *   <li>It lists the tables.
 *   <li>It writes the filters, while writes and rebuilds go on.
 *   <li>It flushes each column family whose filters have been rebuilt since it last did so.
 *   <li>It notes the length and digest of the MANIFEST.
 * </ol>
 *
 * <p>Take a record in a listed table. Its key was added to the filters before RocksDB had the
 * record, and so before step 2. Bits are never cleared, so the saved filters lack the key only if a
 * rebuild has dropped it, and that had seen a later delete. By the end of step 3, that delete is in
 * a table, and the MANIFEST of step 4 says so. In every state that follows from this MANIFEST, the
 * delete hides the record, or both are gone. So in all those states the filters cover the listed
 * tables. They also cover the outputs of a compaction whose inputs they all cover, as it makes up
 * no key.
 *
 * <p>The same holds for prefixes. Step 2 writes the shapes that there are by then, and a shape has
 * a filter only once a scan has found the prefixes of all earlier writes.
 *
 * <p>Every other key is in another table, or in a memtable that RocksDB has filled from the WAL.
 * The catch-up reads those as they were at the open, before any write or snapshot. So it also finds
 * a key that is deleted meanwhile, and that a snapshot still shows.
 *
 * <p>The argument asks nothing of the WAL, which is why step 3 is a flush and not a sync. Whatever
 * part of the WAL is lost, or comes from another copy, or holds a write that had failed, what
 * RocksDB makes of it is in no covered table. Nor does it use sequence numbers, which do not tell
 * histories apart. So it holds for writes that skip the WAL too: a delete that a crash loses was
 * not flushed, and so no saved filter has dropped its key.
 *
 * <p>A column family that is dropped during a save is not flushed, so none of its tables counts as
 * covered. Once it is gone, an open skips its filters.
 *
 * <p>It does ask that the database has come from the state of step 4 by this store's own writes and
 * compactions. A restored backup can lack the delete, and another program can remove it, with a
 * compaction filter or by dropping files. Either brings a key back with no new table. So the
 * MANIFEST must begin with the noted bytes, and nobody may have opened the database for writing
 * since. Once an open has checked that, its own state follows from that of step 4 too. It notes its
 * new MANIFEST at once, and the same filters then serve after the next crash.
 */
@NullMarked
package io.bloomgate.store.internal.saved;

import org.jspecify.annotations.NullMarked;
