from kernel_explorer.session.messages import Reply


def test_a_passing_message_covers_the_offers_which_wait_their_turn(start):
    app, pressed = start(), []
    messages = app.session.messages
    for text in ("First?", "Second?"):
        messages.offer(text, [Reply("Yes", "", lambda text=text: pressed.append(text))])
    app.document.announced.emit("No.", True)
    assert (messages.shown.text, messages.shown.complaint) == ("No.", True)
    messages.dismiss()
    messages.reply(messages.shown.replies[0])
    assert (pressed, messages.shown.text) == (["First?"], "Second?")
    messages.hold_offers(True)
    assert messages.shown is None
