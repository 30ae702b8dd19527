package mrspec;

/** A task's input, which comes from mrspec in pieces. */
final class Feed {
  private In piece;
  private boolean hasMorePieces;

  Feed(In request) {
    take(request);
  }

  private void take(In message) {
    hasMorePieces = message.flag();
    piece = message;
  }

  /** Where the next record is to be read. Null at the end. */
  In next() {
    while (!piece.hasMore() && hasMorePieces) {
      take(Channel.ask(Out.of(Protocol.NEED_INPUT)));
    }
    return piece.hasMore() ? piece : null;
  }
}
