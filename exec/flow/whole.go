package flow

// Whole gives a stage all of its player's pieces as one, numbered as the player is.
func Whole(env *Env, stage Consumer) Consumer { return &whole{Consumer: stage, piece: env.Partition} }

type whole struct {
	Consumer
	piece int
	begun bool
}

func (w *whole) Begin(int) error {
	if w.begun {
		return nil
	}
	w.begun = true
	return w.Consumer.Begin(w.piece)
}

func (*whole) End() error { return nil }

func (w *whole) Finish() error {
	if err := w.Begin(0); err != nil {
		return err
	}
	if err := w.Consumer.End(); err != nil {
		return err
	}
	return w.Consumer.Finish()
}
